;; Contended atomics: two threads add to one counter, and to another under a lock that sleeps.
;; The words: 0 the counter, 64 the lock, 68 what it guards, 128 started, 132 finished.
(module
  (import "env" "memory" (memory 1 1 shared))
  (import "wasi" "thread-spawn" (func $spawn (param i32) (result i32)))
  (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
  (export "memory" (memory 0))

  ;; The lock is 0 when free, 1 when held, and 2 when someone may be waiting.
  (func $lock
    (br_if 0 (i32.eqz (i32.atomic.rmw.cmpxchg (i32.const 64) (i32.const 0) (i32.const 1))))
    (loop $again
      (br_if 1 (i32.eqz (i32.atomic.rmw.xchg (i32.const 64) (i32.const 2))))
      (drop (memory.atomic.wait32 (i32.const 64) (i32.const 2) (i64.const -1)))
      (br $again)))
  (func $unlock
    (if (i32.eq (i32.atomic.rmw.xchg (i32.const 64) (i32.const 0)) (i32.const 2))
      (then (drop (memory.atomic.notify (i32.const 64) (i32.const 1))))))

  (func $round (local $left i32)
    (local.set $left (i32.const 100))
    (loop $next
      (drop (i32.atomic.rmw.add (i32.const 0) (i32.const 1)))
      (call $lock)
      (i32.store (i32.const 68) (i32.add (i32.load (i32.const 68)) (i32.const 3)))
      (call $unlock)
      (br_if $next (local.tee $left (i32.sub (local.get $left) (i32.const 1))))))
  (func $work (param $rounds i32)
    (loop $next
      (call $round)
      (br_if $next (local.tee $rounds (i32.sub (local.get $rounds) (i32.const 1))))))

  (func $signal (param $word i32)
    (i32.atomic.store (local.get $word) (i32.const 1))
    (drop (memory.atomic.notify (local.get $word) (i32.const 1))))
  (func $await (param $word i32)
    (loop $again
      (drop (memory.atomic.wait32 (local.get $word) (i32.const 0) (i64.const -1)))
      (br_if $again (i32.eqz (i32.atomic.load (local.get $word))))))

  (func (export "wasi_thread_start") (param $id i32) (param $rounds i32)
    (call $signal (i32.const 128))
    (call $work (local.get $rounds))
    (call $signal (i32.const 132)))

  (func (export "run") (param $rounds i32) (result i32)
    (if (i32.lt_s (call $spawn (local.get $rounds)) (i32.const 0)) (then (call $exit (i32.const 1))))
    (call $await (i32.const 128))
    (call $work (local.get $rounds))
    (call $await (i32.const 132))
    (i32.add (i32.atomic.load (i32.const 0)) (i32.load (i32.const 68)))))
