;; wasi-threads. A thread's argument is its role, and the host's function `note` sees its user data.
(module
  (import "env" "memory" (memory 1 4 shared))
  (import "env" "note" (func $note))
  (import "wasi" "thread-spawn" (func $spawn (param i32) (result i32)))
  (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
  (import "wasi_snapshot_preview1" "fd_read" (func $read (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_close" (func $close (param i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_tell" (func $tell (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "path_open"
    (func $open (param i32 i32 i32 i32 i32 i64 i64 i32 i32) (result i32)))
  (export "memory" (memory 0))

  ;; Memory: 0 threads arrived, 4 a counter, 8 never changes, 12 initializations, 16 an iovec,
  ;; 32 a name, and from 1024 a word or two for each thread.
  (global $own (mut i32) (i32.const 0))

  (func (export "_initialize")
    (drop (i32.atomic.rmw.add (i32.const 12) (i32.const 1)))
    (i64.store (i32.const 16) (i64.const 0x100000018))
    (i32.store8 (i32.const 32) (i32.const 0x66)))

  (func $arrive
    (drop (i32.atomic.rmw.add (i32.const 0) (i32.const 1)))
    (drop (memory.atomic.notify (i32.const 0) (i32.const -1))))

  (func (export "await") (param $count i32) (local $seen i32)
    (loop $again
      (local.set $seen (i32.atomic.load (i32.const 0)))
      (if (i32.lt_u (local.get $seen) (local.get $count))
        (then
          (drop (memory.atomic.wait32 (i32.const 0) (local.get $seen) (i64.const -1)))
          (br $again)))))

  ;; Counts in a global, which each thread has to itself, and in the shared memory.
  (func $count
    (loop $again
      (drop (i32.atomic.rmw.add (i32.const 4) (i32.const 1)))
      (global.set $own (i32.add (global.get $own) (i32.const 1)))
      (br_if $again (i32.lt_u (global.get $own) (i32.const 1000))))
    (call $note))

  ;; Opens files, and uses and closes whichever has the lowest number.
  (func $churn (param $id i32) (local $round i32) (local $out i32)
    (local.set $out (i32.add (i32.const 1024) (i32.shl (local.get $id) (i32.const 3))))
    (loop $again
      (drop (call $open (i32.const 3) (i32.const 0) (i32.const 32) (i32.const 1) (i32.const 1)
        (i64.const 0x26) (i64.const 0) (i32.const 0) (local.get $out)))
      (drop (call $tell (i32.const 5) (local.get $out)))
      (drop (call $close (i32.const 5)))
      (local.set $round (i32.add (local.get $round) (i32.const 1)))
      (br_if $again (i32.lt_u (local.get $round) (i32.const 50)))))

  ;; The roles are those of host/threads.c.
  (func $play (export "play") (param $role i32)
    (block $exits (block $traps (block $reads (block $waits (block $spins
      (br_table $spins $waits $reads $traps $exits (local.get $role)))
      (loop $forever (br $forever)))
      (drop (memory.atomic.wait32 (i32.const 8) (i32.const 0) (i64.const -1))) (return))
      (drop (call $read (i32.const 0) (i32.const 16) (i32.const 1) (i32.const 28))) (return))
      (drop (i32.load (i32.const -1))) (return))
    (call $exit (i32.const 42)))

  (func (export "wasi_thread_start") (param $id i32) (param $role i32)
    (if (i32.eq (local.get $role) (i32.const 5)) (then (call $count)))
    (if (i32.eq (local.get $role) (i32.const 6)) (then (drop (call $spawn (i32.const 5)))))
    (if (i32.eq (local.get $role) (i32.const 7)) (then (call $churn (local.get $id))))
    (call $arrive)
    (if (i32.lt_u (local.get $role) (i32.const 5)) (then (call $play (local.get $role)))))

  (func (export "spawn") (param $role i32) (result i32) (call $spawn (local.get $role)))
  (func (export "load") (param $address i32) (result i32) (i32.atomic.load (local.get $address)))
  (func (export "grow") (param $pages i32) (result i32) (memory.grow (local.get $pages)))

  (func (export "spawn_and_play") (param $other i32) (param $role i32)
    (drop (call $spawn (local.get $other)))
    (call $play (local.get $role))))
