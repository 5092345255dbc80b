(module
  (import "owner" "memory" (memory 2))
  (func (export "peek") (result i32) (i32.load (i32.const 70000))))
