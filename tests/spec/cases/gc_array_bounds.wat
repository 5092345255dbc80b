;; expect: trap: out of bounds array access
;; An index whose byte offset wraps to 0 on a 32-bit target is still out of bounds.
(module
  (type $longs (array i64))
  (global $index (export "index") (mut i32) (i32.const 0x20000000))
  (func (export "t") (result i64)
    (array.get $longs (array.new_default $longs (i32.const 4)) (global.get $index))))
