;; expect: 500500
;; Structs with packed fields, subtypes, casts and i31, in a list that is built and then walked.
(module
  (type $node (sub (struct (field $next (ref null $node)))))
  (type $valued (sub $node (struct (field (ref null $node)) (field $small i16) (field $boxed eqref))))
  (func (export "t") (result i32) (local $list (ref null $node)) (local $n i32) (local $sum i32)
    (local $current (ref null $valued))
    (local.set $list (struct.new_default $node))
    (loop $build
      (local.set $n (i32.add (local.get $n) (i32.const 1)))
      (local.set $list (struct.new $valued (local.get $list) (i32.sub (i32.const 0) (local.get $n))
        (ref.i31 (i32.shl (local.get $n) (i32.const 1)))))
      (br_if $build (i32.lt_u (local.get $n) (i32.const 1000))))
    (drop (block $end (result (ref null $node))
      (loop $walk
        (local.set $current (br_on_cast_fail $end (ref null $node) (ref $valued) (local.get $list)))
        (local.set $sum (i32.add (local.get $sum)
          (i32.add (struct.get_s $valued $small (local.get $current))
            (i31.get_u (ref.cast (ref i31) (struct.get $valued $boxed (local.get $current)))))))
        (local.set $list (struct.get $node $next (local.get $current)))
        (br $walk))
      (unreachable)))
    (local.get $sum)))
