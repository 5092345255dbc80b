;; Imports of each shape, and one of them twice.
(module
  (import "env" "log" (func $log (param i32)))
  (import "env" "log" (func $log_again (param i32)))
  (import "env" "scale" (func $scale (param f64 i64) (result f64)))
  (import "env" "split" (func $split (param v128) (result i32 i64)))
  (func (export "work") (param i32) (result f64)
    (call $log (local.get 0))
    (call $log_again (i32.const 7))
    (call $scale
      (f64.convert_i32_s (call $first (call $split (v128.const i32x4 3 0 5 0))))
      (i64.const 10)))
  (func $first (param i32 i64) (result i32) (i32.add (local.get 0) (i32.wrap_i64 (local.get 1)))))
