;; A heap graph for the host to edit. A vertex has a number and some edges, and is a struct with two
;; or an array with any count. The roots are the slots of a table.
(module
  (type $vertex (struct (field i8) (field $left (mut anyref)) (field $number i32) (field f64)
    (field $right (mut anyref))))
  ;; Element 0 is the number, and the edges follow.
  (type $fan (array (mut anyref)))
  (type $bytes (array (mut i8)))
  (table $roots (export "roots") 16 anyref)

  (func $fan (param i32) (result (ref $fan)) (ref.cast (ref $fan) (table.get $roots (local.get 0))))
  (func $after (param i32) (result i32) (i32.add (local.get 0) (i32.const 1)))

  (func (export "add") (param $root i32) (param $number i32) (param $edges i32) (local $new (ref $fan))
    (if (i32.eq (local.get $edges) (i32.const 2))
      (then (return (table.set $roots (local.get $root) (struct.new $vertex
        (i32.const 0) (ref.null any) (local.get $number) (f64.const 1) (ref.null any))))))
    (local.set $new (array.new_default $fan (call $after (local.get $edges))))
    (array.set $fan (local.get $new) (i32.const 0) (ref.i31 (local.get $number)))
    (table.set $roots (local.get $root) (local.get $new)))

  (func (export "link") (param $from i32) (param $edge i32) (param $to i32) (local $vertex (ref $vertex))
    (local.set $vertex (block $struct (result (ref $vertex))
      (drop (br_on_cast $struct anyref (ref $vertex) (table.get $roots (local.get $from))))
      (return (array.set $fan (call $fan (local.get $from)) (call $after (local.get $edge))
        (table.get $roots (local.get $to))))))
    (if (local.get $edge)
      (then (struct.set $vertex $right (local.get $vertex) (table.get $roots (local.get $to))))
      (else (struct.set $vertex $left (local.get $vertex) (table.get $roots (local.get $to))))))

  (func (export "fill") (param $root i32) (param $first i32) (param $count i32) (param $to i32)
    (array.fill $fan (call $fan (local.get $root)) (call $after (local.get $first))
      (table.get $roots (local.get $to)) (local.get $count)))

  (func (export "copy") (param $root i32) (param $first i32) (param $count i32) (param $source i32)
    (array.copy $fan $fan (call $fan (local.get $root)) (call $after (local.get $first))
      (call $fan (local.get $source)) (i32.const 1) (local.get $count)))

  (func $follow (export "follow") (param $from anyref) (param $edge i32) (result anyref)
    (local $vertex (ref $vertex))
    (local.set $vertex (block $struct (result (ref $vertex))
      (return (array.get $fan
        (ref.cast (ref $fan) (br_on_cast $struct anyref (ref $vertex) (local.get $from)))
        (call $after (local.get $edge))))))
    (select (result anyref) (struct.get $vertex $right (local.get $vertex))
      (struct.get $vertex $left (local.get $vertex)) (local.get $edge)))

  (func (export "step") (param $from i32) (param $edge i32) (param $root i32)
    (table.set $roots (local.get $root) (call $follow (table.get $roots (local.get $from)) (local.get $edge))))

  (func (export "number") (param $of anyref) (result i32)
    (if (result i32) (ref.test (ref $vertex) (local.get $of))
      (then (struct.get $vertex $number (ref.cast (ref $vertex) (local.get $of))))
      (else (i31.get_u (ref.cast (ref i31)
        (array.get $fan (ref.cast (ref $fan) (local.get $of)) (i32.const 0)))))))

  (func (export "waste") (param $size i32)
    (array.set $bytes (array.new $bytes (i32.const 0xf8) (call $after (local.get $size)))
      (local.get $size) (i32.const 0))))
