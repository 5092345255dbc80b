;; Tree allocation: binary trees of many sizes are built, walked and dropped, beside one that lasts.
(module
  (type $node (struct (field $left (ref null $node)) (field $right (ref null $node))))

  (func $build (param $depth i32) (result (ref $node))
    (if (result (ref $node)) (local.get $depth)
      (then (struct.new $node
        (call $build (i32.sub (local.get $depth) (i32.const 1)))
        (call $build (i32.sub (local.get $depth) (i32.const 1)))))
      (else (struct.new $node (ref.null $node) (ref.null $node)))))

  (func $count (param $tree (ref null $node)) (result i32)
    (if (result i32) (ref.is_null (struct.get $node $left (local.get $tree)))
      (then (i32.const 1))
      (else (i32.add (i32.const 1) (i32.add
        (call $count (struct.get $node $left (local.get $tree)))
        (call $count (struct.get $node $right (local.get $tree))))))))

  ;; About 2^18 nodes, in trees of this depth.
  (func $batch (param $depth i32) (result i32) (local $left i32) (local $sum i32)
    (local.set $left (i32.shr_u (i32.const 0x20000) (local.get $depth)))
    (loop $next
      (local.set $sum (i32.add (local.get $sum) (call $count (call $build (local.get $depth)))))
      (br_if $next (local.tee $left (i32.sub (local.get $left) (i32.const 1)))))
    (local.get $sum))

  (func (export "run") (param $rounds i32) (result i32) (local $lasting (ref $node)) (local $sum i32)
    (local.set $lasting (call $build (i32.const 17)))
    (loop $next
      (local.set $sum (i32.add (local.get $sum) (call $batch
        (i32.add (i32.const 4) (i32.rem_u (local.get $rounds) (i32.const 14))))))
      (br_if $next (local.tee $rounds (i32.sub (local.get $rounds) (i32.const 1)))))
    (i32.add (local.get $sum) (call $count (local.get $lasting)))))
