;; expect: 7
;; Several targets pass a vector in the caller's frame, so it cannot go with a jump.
(module
  (type $step (func (param v128) (result i32)))
  (table 2 funcref)
  (elem (i32.const 0) $count_down $count_down)
  (func $count_down (type $step)
    (if (i32.eqz (i32x4.extract_lane 0 (local.get 0)))
      (then (return (i32x4.extract_lane 1 (local.get 0)))))
    (return_call_indirect (type $step)
      (i32x4.sub (local.get 0) (v128.const i32x4 1 0 0 0))
      (i32.and (i32x4.extract_lane 0 (local.get 0)) (i32.const 1))))
  (func (export "t") (result i32) (call $count_down (v128.const i32x4 200000 7 0 0))))
