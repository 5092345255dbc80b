;; try, catch, rethrow and delegate, within an instance and across two.
(module
  (tag $pair (export "pair") (param i64 f64))
  (tag $other)
  (func (export "act") (param i32)
    (if (i32.eq (local.get 0) (i32.const 1)) (then (throw $pair (i64.const -9) (f64.const 2.5))))
    (if (i32.eq (local.get 0) (i32.const 2)) (then (throw $other)))
    (if (i32.eq (local.get 0) (i32.const 3)) (then (unreachable)))))
(register "thrower")
(assert_exception (invoke "act" (i32.const 1)))

(module
  (import "thrower" "pair" (tag $pair (param i64 f64)))
  (import "thrower" "act" (func $act (param i32)))
  (global $cleanups (export "cleanups") (mut i32) (i32.const 0))
  (func $clean_up (param i32)
    (try (do (try (do (call $act (local.get 0))) (delegate 0)))
      (catch_all
        (global.set $cleanups (i32.add (global.get $cleanups) (i32.const 1)))
        (rethrow 0))))
  (func (export "catch") (param i32) (result i64 f64)
    (try (result i64 f64) (do (call $clean_up (local.get 0)) (i64.const 0) (f64.const 0))
      (catch $pair))))

(assert_return (invoke "catch" (i32.const 0)) (i64.const 0) (f64.const 0))
(assert_return (invoke "catch" (i32.const 1)) (i64.const -9) (f64.const 2.5))
(assert_exception (invoke "catch" (i32.const 2)))
(assert_trap (invoke "catch" (i32.const 3)) "unreachable")
(assert_return (get "cleanups") (i32.const 2))
