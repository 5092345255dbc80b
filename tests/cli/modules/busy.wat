;; Spends its time in a function with a name such as C++ gives. Recursion keeps it a function.
(module
  (func $churn (@name "work::churn(int)") (param i32) (result i32)
    (if (result i32) (i32.lt_u (local.get 0) (i32.const 2))
      (then (local.get 0))
      (else (i32.add (call $churn (i32.sub (local.get 0) (i32.const 1)))
                     (call $churn (i32.sub (local.get 0) (i32.const 2)))))))
  (global $result (export "result") (mut i32) (i32.const 0))
  (func (export "_start") (global.set $result (call $churn (i32.const 36)))))
