;; Allocation in bulk.
(module
  (type $link (struct (field $next (mut (ref null $link))) (field $number i64) (field v128) (field v128)))
  (type $links (array (mut (ref null $link))))
  (type $words (array (mut i64)))
  (global $kept (export "kept") (mut (ref null $link)) (ref.null $link))
  (global $first (ref $link) (struct.new_default $link))

  (func $link (param $next (ref null $link)) (param $number i32) (result (ref $link))
    (struct.new $link (local.get $next) (i64.extend_i32_u (local.get $number))
      (v128.const i64x2 0 0) (v128.const i64x2 0 0)))

  ;; Each ring of two takes the place of the last. Returns what is read from the one that is left.
  (func (export "rings") (param $count i32) (result i32) (local $tail (ref $link))
    (loop $next
      (local.set $tail (call $link (ref.null $link) (local.get $count)))
      (global.set $kept (call $link (local.get $tail) (i32.const 0)))
      (struct.set $link $next (local.get $tail) (global.get $kept))
      (br_if $next (local.tee $count (i32.sub (local.get $count) (i32.const 1)))))
    (i32.wrap_i64 (struct.get $link $number (struct.get $link $next (global.get $kept)))))

  (func (export "keep") (param $count i32)
    (loop $next
      (global.set $kept (call $link (global.get $kept) (local.get $count)))
      (br_if $next (local.tee $count (i32.sub (local.get $count) (i32.const 1))))))
  (func (export "length") (result i32) (local $at (ref null $link)) (local $length i32)
    (local.set $at (global.get $kept))
    (loop $next
      (if (ref.is_null (local.get $at)) (then (return (local.get $length))))
      (local.set $at (struct.get $link $next (local.get $at)))
      (local.set $length (i32.add (local.get $length) (i32.const 1)))
      (br $next))
    (unreachable))
  (func (export "first") (result i32) (i32.wrap_i64 (struct.get $link $number (global.get $first))))

  (func (export "words") (param $length i32) (result i32)
    (i32.wrap_i64 (array.get $words (array.new $words (i64.const 0x100000007) (local.get $length))
      (i32.sub (local.get $length) (i32.const 1)))))

  ;; Stores one new object all over an old array, with no allocation between the stores.
  (func (export "scatter") (param $length i32) (result i32)
    (local $all (ref $links)) (local $new (ref $link)) (local $i i32) (local $same i32)
    (local.set $all (array.new_default $links (local.get $length)))
    (loop $age
      (drop (call $link (ref.null $link) (i32.const 0)))
      (global.set $kept (call $link (ref.null $link) (i32.const 0)))
      (br_if $age (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 100000))))
    (local.set $new (call $link (ref.null $link) (i32.const 1)))
    (local.set $i (local.get $length))
    (loop $next
      (array.set $links (local.get $all) (local.tee $i (i32.sub (local.get $i) (i32.const 1))) (local.get $new))
      (br_if $next (local.get $i)))
    (loop $age
      (global.set $kept (call $link (ref.null $link) (i32.const 0)))
      (br_if $age (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 100000))))
    (loop $next
      (local.set $same (i32.add (local.get $same) (ref.eq (local.get $new)
        (array.get $links (local.get $all) (local.tee $length (i32.sub (local.get $length) (i32.const 1)))))))
      (br_if $next (local.get $length)))
    (local.get $same)))
