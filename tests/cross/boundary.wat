;; Passes values of every type from the host to an import and back, in an order that leaves gaps in
;; registers and spills to the stack.
(module
  (import "host" "mix" (func $mix (param f32 i64 f64 i32 f32 i64 f64 i32 f32 i32) (result f64)))
  (import "host" "halve" (func $halve (param f32) (result f32)))
  (import "host" "split" (func $split (param i32 v128) (result i64 f32 v128)))
  (import "host" "call_back" (func $call_back (param i32) (result i64)))
  (memory 1 1)
  (func (export "mix") (param f32 i64 f64 i32 f32 i64 f64 i32 f32 i32) (result f64)
    (call $mix (local.get 0) (local.get 1) (local.get 2) (local.get 3) (local.get 4) (local.get 5)
      (local.get 6) (local.get 7) (local.get 8) (local.get 9)))
  (func (export "floor_of_half") (param f32) (result f32) (f32.floor (call $halve (local.get 0))))
  (func (export "split") (param v128) (result i64 f32 v128)
    (call $split (i32x4.extract_lane 1 (local.get 0)) (local.get 0)))
  (func (export "load") (param i32) (result i64) (i64.load (local.get 0)))
  (func (export "call_back") (param i32) (result i64) (call $call_back (local.get 0)))
  (func $descend (export "descend") (param i32) (result i32)
    (i32.rotl (call $descend (i32.add (local.get 0) (i32.const 1))) (local.get 0))))
