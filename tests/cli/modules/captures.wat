;; With the right prefix, each of these names is a C library function's.
(module
  (import "mutex" "lock" (func $lock))
  (func (export "gettime") (call $lock)))
