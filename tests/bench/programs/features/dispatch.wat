;; Virtual dispatch with casts, as compilers for Java, Kotlin and Dart emit it: a method is a field
;; of the object's table, and casts `this` to its own class. The caller also tests for a class.
(module
  (rec
    (type $method (func (param (ref $shape) i32) (result i32)))
    (type $table (struct (field $measure (ref $method))))
    (type $shape (sub (struct (field $table (ref $table)))))
    (type $circle (sub final $shape (struct (field (ref $table)) (field $radius (mut i32)))))
    (type $box (sub $shape (struct (field (ref $table)) (field $width i32) (field $height i32))))
    (type $solid (sub final $box (struct (field (ref $table)) (field i32) (field i32) (field $depth i32)))))
  (type $shapes (array (mut (ref null $shape))))

  (func $circle (type $method) (local $this (ref $circle))
    (local.set $this (ref.cast (ref $circle) (local.get 0)))
    (struct.set $circle $radius (local.get $this)
      (i32.add (struct.get $circle $radius (local.get $this)) (i32.const 1)))
    (i32.add (local.get 1) (struct.get $circle $radius (local.get $this))))
  (func $box (type $method) (local $this (ref $box))
    (local.set $this (ref.cast (ref $box) (local.get 0)))
    (i32.xor (local.get 1)
      (i32.mul (struct.get $box $width (local.get $this)) (struct.get $box $height (local.get $this)))))
  (func $solid (type $method)
    (i32.add (call $box (local.get 0) (local.get 1))
      (struct.get $solid $depth (ref.cast (ref $solid) (local.get 0)))))
  (global $circles (ref $table) (struct.new $table (ref.func $circle)))
  (global $boxes (ref $table) (struct.new $table (ref.func $box)))
  (global $solids (ref $table) (struct.new $table (ref.func $solid)))

  (func $make (param $n i32) (result (ref $shape))
    (block $solid (block $box (block $circle
      (br_table $circle $box $solid (i32.rem_u (i32.mul (local.get $n) (local.get $n)) (i32.const 5))))
      (return (struct.new $circle (global.get $circles) (local.get $n))))
      (return (struct.new $box (global.get $boxes) (local.get $n) (i32.const 3))))
    (struct.new $solid (global.get $solids) (local.get $n) (i32.const 5) (i32.const 7)))

  (func $sweep (param $all (ref $shapes)) (param $sum i32) (result i32)
    (local $i i32) (local $shape (ref null $shape))
    (loop $next
      (local.set $shape (array.get $shapes (local.get $all) (local.get $i)))
      (local.set $sum (call_ref $method (ref.as_non_null (local.get $shape)) (local.get $sum)
        (struct.get $table $measure (struct.get $shape $table (local.get $shape)))))
      (if (ref.test (ref $box) (local.get $shape))
        (then (local.set $sum (i32.add (local.get $sum)
          (struct.get $box $width (ref.cast (ref $box) (local.get $shape)))))))
      (br_if $next (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1)))
        (array.len (local.get $all)))))
    (local.get $sum))

  (func (export "run") (param $rounds i32) (result i32)
    (local $all (ref $shapes)) (local $i i32) (local $sum i32)
    (local.set $all (array.new_default $shapes (i32.const 1000)))
    (loop $next
      (array.set $shapes (local.get $all) (local.get $i) (call $make (local.get $i)))
      (br_if $next (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 1000))))
    (loop $next
      (local.set $sum (call $sweep (local.get $all) (local.get $sum)))
      (br_if $next (local.tee $rounds (i32.sub (local.get $rounds) (i32.const 1)))))
    (local.get $sum)))
