(module
  (memory 1 100 shared)
  (memory 1)
  (table (export "table") 1000 funcref))
