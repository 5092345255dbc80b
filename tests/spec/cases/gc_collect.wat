;; expect: 0
;; Several collections' worth of garbage, while old objects are given young ones. Linear memory
;; keeps the number that each slot should hold; the result is how many differ.
(module
  (type $box (struct (field i8) (field $number i64) (field $inner (mut anyref))))
  (type $slots (array (mut (ref null $box))))
  (tag $carrier (param (ref $box)))
  (memory 1 1)

  (func $carry (param $box (ref $box)) (result (ref $box)) (local $exception exnref)
    (local.set $exception (block $caught (result exnref)
      (try_table (catch_all_ref $caught) (throw $carrier (local.get $box)))
      (unreachable)))
    (block $caught (result (ref $box))
      (try_table (catch $carrier $caught) (throw_ref (local.get $exception)))
      (unreachable)))

  (func $box (param $number i32) (result (ref $box))
    (struct.new $box (i32.const 1) (i64.extend_i32_u (local.get $number)) (ref.i31 (local.get $number))))

  (func (export "t") (result i32)
    (local $slots (ref $slots)) (local $n i32) (local $i i32) (local $random i32) (local $wrong i32)
    (local.set $slots (array.new_default $slots (i32.const 100)))
    (loop $next
      (array.set $slots (local.get $slots) (local.get $i) (call $box (i32.const 0)))
      (struct.set $box $inner (array.get $slots (local.get $slots) (local.get $i)) (call $box (i32.const 0)))
      (br_if $next (i32.ne (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 100))))
    (loop $next
      (local.set $random (i32.add (i32.mul (local.get $random) (i32.const 1664525)) (i32.const 1013904223)))
      (local.set $i (i32.rem_u (i32.shr_u (local.get $random) (i32.const 16)) (i32.const 100)))
      (local.set $wrong (i32.add (local.get $wrong) (i64.ne
        (i64.load32_u (i32.shl (local.get $i) (i32.const 2)))
        (struct.get $box $number (ref.cast (ref $box)
          (struct.get $box $inner (array.get $slots (local.get $slots) (local.get $i))))))))
      (if (i32.lt_s (local.get $random) (i32.const 0))
        (then (array.set $slots (local.get $slots) (local.get $i) (call $box (i32.const 0)))))
      (struct.set $box $inner (array.get $slots (local.get $slots) (local.get $i))
        (call $carry (call $box (local.get $n))))
      (i32.store (i32.shl (local.get $i) (i32.const 2)) (local.get $n))
      (br_if $next (i32.ne (local.tee $n (i32.add (local.get $n) (i32.const 1))) (i32.const 50000))))
    (local.get $wrong)))
