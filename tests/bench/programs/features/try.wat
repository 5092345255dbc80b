;; Calls inside try, of a function that can throw and never does: the cost of being ready.
(module
  (tag $overflow (param i32))

  (func $fibonacci (param $n i32) (result i32) (local $sum i32)
    (if (i32.lt_u (local.get $n) (i32.const 2)) (then (return (local.get $n))))
    (block $caught (result i32)
      (try_table (catch $overflow $caught)
        (local.set $sum (i32.add
          (call $fibonacci (i32.sub (local.get $n) (i32.const 1)))
          (call $fibonacci (i32.sub (local.get $n) (i32.const 2))))))
      (if (i32.lt_s (local.get $sum) (i32.const 0)) (then (throw $overflow (local.get $n))))
      (local.get $sum)))

  (func (export "run") (param $rounds i32) (result i32) (local $sum i32)
    (loop $next
      (local.set $sum (i32.add (local.get $sum)
        (call $fibonacci (i32.add (i32.const 18) (i32.and (local.get $rounds) (i32.const 3))))))
      (br_if $next (local.tee $rounds (i32.sub (local.get $rounds) (i32.const 1)))))
    (local.get $sum)))
