;; expect: 5
;; (2^64 - 1) * 5 + 5 carries into the high half.
(module
  (global $all (export "all") (mut i64) (i64.const -1))
  (func (export "t") (result i64)
    (i64.add (i64.add128 (i64.mul_wide_u (global.get $all) (i64.const 5))
      (i64.const 5) (i64.const 0)))))
