;; Keeps a list while it makes garbage, so that the collector runs beneath it; and throws.
(module
  (type $bytes (array (mut i8)))
  (type $cell (struct (field (ref null $cell)) (field (ref $bytes))))
  (tag $oops (param i32))
  (func (export "collects") (param $seed i32) (result i32)
    (local $list (ref null $cell))
    (loop $again
      (drop (array.new_default $bytes (i32.const 200)))
      (local.set $list (struct.new $cell (local.get $list) (array.new_default $bytes (i32.const 9))))
      (br_if $again
        (i32.lt_u (local.tee $seed (i32.add (local.get $seed) (i32.const 1))) (i32.const 500))))
    (ref.is_null (local.get $list)))
  (func (export "catches") (param $seed i32) (result i32)
    (ref.is_null
      (block $caught (result exnref)
        (try_table (catch_all_ref $caught) (throw $oops (local.get $seed)))
        (unreachable)))))
