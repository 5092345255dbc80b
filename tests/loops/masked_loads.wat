;; Each export loads from $at and then discards the value, if $k is 9. The load must still trap.
(module
  (memory 1)
  (func $keep_if_small (param $value v128) (param $k i32)
    (v128.store (i32.const 0)
      (v128.and (local.get $value)
        (i32x4.lt_s (i32x4.splat (local.get $k)) (v128.const i32x4 1 2 3 4)))))
  (func (export "splat") (param $at i32) (param $k i32)
    (call $keep_if_small (v128.load32_splat (local.get $at)) (local.get $k)))
  (func (export "whole") (param $at i32) (param $k i32)
    (call $keep_if_small (i32x4.add (i32x4.splat (local.get $k)) (v128.load (local.get $at)))
      (local.get $k)))
  (func (export "move") (param $at i32) (param $k i32) (result f64)
    (select (f64.load (local.get $at)) (f64.const 0) (i32.eqz (local.get $k)))))
