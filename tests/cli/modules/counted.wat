(module
  (func $classify (param $n i32) (result i32)
    (block $two
      (block $one
        (block $zero
          (br_table $zero $one $two (i32.rem_u (local.get $n) (i32.const 5))))
        (return (i32.const 100)))
      (return (i32.const 10)))
    (i32.const 1))
  (func $sum (export "sum") (param $n i32) (result i32) (local $total i32)
    (loop $again
      (local.set $total (i32.add (local.get $total) (call $classify (local.get $n))))
      (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (local.get $total))
  (func $fail (export "fail") unreachable))
