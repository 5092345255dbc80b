;; Spawns eight threads that each ask for 3 MiB of their own, and returns how many got it.
(module
  (import "wasi" "thread-spawn" (func $spawn (param i32) (result i32)))
  (import "env" "memory" (memory $common 1 1 shared))
  (memory $own 0)
  (export "memory" (memory $common))
  (func (export "wasi_thread_start") (param i32 i32)
    (drop (i32.atomic.rmw.add (i32.const 0) (i32.ge_s (memory.grow $own (i32.const 48)) (i32.const 0))))
    (drop (i32.atomic.rmw.add (i32.const 4) (i32.const 1))))
  (func (export "count") (result i32) (local $spawned i32)
    (loop $more
      (if (i32.lt_s (call $spawn (i32.const 0)) (i32.const 0)) (then unreachable))
      (local.set $spawned (i32.add (local.get $spawned) (i32.const 1)))
      (br_if $more (i32.lt_u (local.get $spawned) (i32.const 8))))
    (loop $wait (br_if $wait (i32.lt_u (i32.atomic.load (i32.const 4)) (i32.const 8))))
    (i32.atomic.load (i32.const 0))))
