;; The host can put any function in the table.
(module
  (table (export "table") 1 funcref)
  (func $leaves (export "leaves") (result i32) (call_indirect (result i32) (i32.const 0))))
