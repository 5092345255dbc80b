;; Runs for as long as it is allowed to. It is compiled with --interruptible and --fuel.
(module
  (import "env" "poll" (func $poll (result i32)))
  (memory 1024)
  (start $spin_while_told)

  (func $spin_while_told (if (call $poll) (then (call $spin))))
  (func $spin (export "spin") (loop br 0))
  (func (export "count") (param i32) (result i32) (local $sum i32)
    (loop
      (local.set $sum (i32.add (local.get $sum) (local.get 0)))
      (br_if 0 (local.tee 0 (i32.sub (local.get 0) (i32.const 1)))))
    (local.get $sum))
  (func (export "work") (result i32) (local $left i32)
    (local.set $left (i32.const 1000))
    (loop (br_if 0 (local.tee $left (i32.sub (local.get $left) (i32.const 1)))))
    (i32.const 0))
  (func (export "poll") (result i32) (call $poll))
  (func (export "poll_then_fill")
    (memory.fill (call $poll) (i32.const 1) (i32.const 0x4000000))))
