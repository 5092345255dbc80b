;; expect: trap: out of bounds memory access
;; With pages of one byte, memory ends where it says and not at the end of the system's page.
(module
  (memory 10 20 (pagesize 1))
  (func (export "t") (result i32)
    (if (i32.ne (memory.grow (i32.const 3)) (i32.const 10)) (then (unreachable)))
    (i32.load (i32.const 10))))
