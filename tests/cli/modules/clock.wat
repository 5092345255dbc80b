;; Its export would be the C library's clock_gettime, were the file's name the prefix.
(module
  (import "wasi_snapshot_preview1" "clock_time_get" (func $time (param i32 i64 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
  (memory (export "memory") 1)
  (func (export "gettime"))
  (func (export "_start") (drop (call $time (i32.const 0) (i64.const 1) (i32.const 0))))
  (func (export "flood")
    (memory.fill (i32.const 64) (i32.const 10) (i32.const 3000))
    (i64.store (i32.const 0) (i64.const 0x0000_0bb8_0000_0040))
    (loop $again
      (drop (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 8)))
      (br $again)))
  (func (export "fused") (param i32) (result i32)
    (i32x4.extract_lane 0
      (f32x4.relaxed_madd (i32x4.splat (local.get 0)) (v128.const f32x4 1 1 1 1)
                          (v128.const f32x4 -0 -0 -0 -0)))))
