;; A 64-bit memory: fills an array with random words, counts them in a table, and sums a stencil.
(module
  (memory i64 16 65536)

  (func $fill (param $seed i32) (local $at i64)
    (loop $next
      (local.set $seed (i32.add (i32.mul (local.get $seed) (i32.const 1664525)) (i32.const 1013904223)))
      (i32.store (local.get $at) (local.get $seed))
      (br_if $next (i64.ne (local.tee $at (i64.add (local.get $at) (i64.const 4))) (i64.const 0x10000)))))

  (func $tally (param $at i64) (param $end i64) (local $bin i64)
    (loop $next
      (local.set $bin (i64.shl (i64.load8_u offset=3 (local.get $at)) (i64.const 2)))
      (i32.store offset=0x20000 (local.get $bin)
        (i32.add (i32.load offset=0x20000 (local.get $bin)) (i32.const 1)))
      (br_if $next (i64.ne (local.tee $at (i64.add (local.get $at) (i64.const 4))) (local.get $end)))))

  (func $smooth (param $at i64) (param $end i64) (result i32) (local $sum i32)
    (loop $next
      (local.set $sum (i32.add (local.get $sum) (i32.xor (i32.load offset=4 (local.get $at))
        (i32.sub (i32.load (local.get $at)) (i32.load offset=8 (local.get $at))))))
      (br_if $next (i64.ne (local.tee $at (i64.add (local.get $at) (i64.const 4))) (local.get $end))))
    (local.get $sum))

  (func (export "run") (param $rounds i32) (result i32) (local $sum i32) (local $end i64)
    (loop $next
      (local.set $end (i64.sub (i64.const 0x10000)
        (i64.extend_i32_u (i32.and (local.get $rounds) (i32.const 0xfc)))))
      (call $fill (local.get $rounds))
      (call $tally (i64.const 0) (local.get $end))
      (local.set $sum (i32.add (local.get $sum) (call $smooth (i64.const 0) (local.get $end))))
      (br_if $next (local.tee $rounds (i32.sub (local.get $rounds) (i32.const 1)))))
    (i32.add (local.get $sum) (i32.load (i64.const 0x20000)))))
