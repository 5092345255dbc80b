;; expect: 1200000
;; A chain of tail calls through a typed reference needs no stack.
(module
  (type $step (func (param i32 i32) (result i32)))
  (global $next (export "next") (mut (ref null $step)) (ref.func $step))
  (func $step (type $step)
    (if (i32.eqz (local.get 0)) (then (return (local.get 1))))
    (return_call_ref $step (i32.sub (local.get 0) (i32.const 1))
      (i32.add (local.get 1) (i32.const 2)) (ref.as_non_null (global.get $next))))
  (func (export "t") (result i32)
    (call_ref $step (i32.const 600000) (i32.const 0) (global.get $next))))
