;; Fails in each way that starts a backtrace, under frames of several shapes. programs/backtrace.c
;; has the backtrace that each export must give.
(module
  (import "host" "native" (func $native (param i32) (result i32)))
  (import "host" "callback" (func $callback (param i32) (result i32)))
  (memory 1 1)
  (table $table 2 funcref)
  (elem (i32.const 0) $divide)
  (elem $passive func $divide)
  (tag $oops)
  (global $sum (mut i32) (i32.const 0))

  (func $divide (param i32) (result i32) (i32.div_u (i32.const 1) (local.get 0)))
  (func $leaf (param i32) (result i32) (i32.load offset=65536 (local.get 0)))

  ;; The first access comes before the function needs a frame, and the last after.
  (func $wrapped (param i32 i32 i32) (result i32)
    (if (i32.eqz (i32.load (local.get 0)))
      (then (global.set $sum (i32.add (call $divide (i32.const 1)) (i32.load (local.get 1))))))
    (i32.load (local.get 2)))

  ;; More arguments than any target has registers for.
  (func $wide (param i32 i64 i64 i64 i64 i64 i64 i64 i64 i64 i64 f64) (result i32)
    (i32.add (call_indirect (param i32) (result i32) (local.get 0) (i32.const 0))
             (i32.wrap_i64 (i64.add (local.get 9) (local.get 10)))))

  (func $deep (param i32) (result i32) (i32.xor (call $deep (local.get 0)) (i32.load (local.get 0))))
  (func $fill (param i32) (table.init $table $passive (i32.const 0) (local.get 0) (i32.const 1)))
  (func $toss (throw $oops))

  (func $explicit (export "explicit") (param i32) (result i32)
    (call $wide (local.get 0) (i64.const 1) (i64.const 2) (i64.const 3) (i64.const 4) (i64.const 5)
      (i64.const 6) (i64.const 7) (i64.const 8) (i64.const 9) (i64.const 10) (f64.const 11)))
  (func $in_leaf (export "in_leaf") (param i32) (result i32) (call $leaf (local.get 0)))
  (func $early (export "early") (param i32) (result i32)
    (call $wrapped (local.get 0) (i32.const 0) (i32.const 0)))
  (func $framed (export "framed") (param i32) (result i32)
    (call $wrapped (i32.const 0) (local.get 0) (i32.const 0)))
  (func $late (export "late") (param i32) (result i32)
    (call $wrapped (i32.const 0) (i32.const 0) (local.get 0)))
  (func $overflow (export "overflow") (param i32) (result i32) (call $deep (local.get 0)))
  (func $builtin (export "builtin") (param i32) (result i32) (call $fill (local.get 0)) (i32.const 0))
  (func $thrower (export "thrower") (param i32) (result i32) (call $toss) (i32.const 0))
  (func $to_native (export "to_native") (param i32) (result i32) (call $native (local.get 0)))
  (func $to_callback (export "to_callback") (param i32) (result i32) (call $callback (local.get 0))))
