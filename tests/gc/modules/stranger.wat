;; Another module with the box of roots.wat, at another place among its types, and a subtype of it
;; that the two do not share.
(module
  (type $bytes (array i8))
  (type $base (sub (struct (field i32))))
  (type $derived (sub $base (struct (field i32) (field i64))))
  (type $box (struct (field (mut i32))))
  (func (export "visit") (param (ref $box)) (result (ref $box))
    (drop (array.new_default $bytes (i32.const 9)))
    (struct.new $box (i32.add (struct.get $box 0 (local.get 0)) (i32.const 1))))
  (func (export "derived") (result anyref) (struct.new $derived (i32.const 1) (i64.const 2)))
  (func (export "bytes") (result anyref) (array.new_default $bytes (i32.const 1)))
  (func (export "classify") (param anyref) (result i32)
    (i32.or (i32.or (ref.test (ref $box) (local.get 0))
        (i32.shl (ref.test (ref $base) (local.get 0)) (i32.const 1)))
      (i32.or (i32.shl (ref.test (ref struct) (local.get 0)) (i32.const 2))
        (i32.shl (ref.test (ref i31) (local.get 0)) (i32.const 3))))))
