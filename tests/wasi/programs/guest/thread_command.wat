;; A command whose second thread exits with 42 while its first waits for ever.
(module
  (import "env" "memory" (memory 1 1 shared))
  (import "wasi" "thread-spawn" (func $spawn (param i32) (result i32)))
  (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
  (func (export "wasi_thread_start") (param $id i32) (param $code i32)
    (call $exit (local.get $code)))
  (func (export "_start")
    (if (i32.gt_s (call $spawn (i32.const 42)) (i32.const 0))
      (then (drop (memory.atomic.wait32 (i32.const 0) (i32.const 0) (i64.const -1)))))))
