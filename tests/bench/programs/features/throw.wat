;; Throw and catch: each exception passes up to eight frames, and a cleanup that throws it again.
(module
  (tag $failure (param i32))
  (global $cleanups (mut i32) (i32.const 0))

  (func $descend (param $depth i32) (param $code i32) (result i32)
    (if (i32.eqz (local.get $depth)) (then (throw $failure (local.get $code))))
    (i32.rotl (call $descend (i32.sub (local.get $depth) (i32.const 1)) (local.get $code))
      (local.get $depth)))

  (func $guarded (param $code i32) (result i32)
    (block $cleanup (result exnref)
      (try_table (catch_all_ref $cleanup)
        (return (call $descend (i32.and (local.get $code) (i32.const 7)) (local.get $code))))
      (unreachable))
    (global.set $cleanups (i32.add (global.get $cleanups) (i32.const 1)))
    (throw_ref))

  (func $attempt (param $code i32) (result i32)
    (block $caught (result i32)
      (try_table (result i32) (catch $failure $caught) (call $guarded (local.get $code)))))

  (func (export "run") (param $rounds i32) (result i32) (local $sum i32)
    (loop $next
      (local.set $sum (i32.add (local.get $sum) (call $attempt (local.get $rounds))))
      (br_if $next (local.tee $rounds (i32.sub (local.get $rounds) (i32.const 1)))))
    (i32.add (local.get $sum) (global.get $cleanups))))
