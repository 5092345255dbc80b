;; expect: 100795139
;; An array filled from a data segment is little-endian, and copies onto itself as memmove does.
(module
  (type $words (array (mut i32)))
  (data $bytes "\00\01\02\03\00\02\00\03\09\09\09\09")
  (func (export "t") (result i32) (local $words (ref $words))
    (local.set $words (array.new_data $words $bytes (i32.const 0) (i32.const 3)))
    (array.copy $words $words (local.get $words) (i32.const 1) (local.get $words) (i32.const 0)
      (i32.const 2))
    (i32.add (array.len (local.get $words))
      (i32.add (array.get $words (local.get $words) (i32.const 1))
        (array.get $words (local.get $words) (i32.const 2))))))
