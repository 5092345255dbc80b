;; expect: 12000000034
;; An exception that is held as a reference keeps its payload while another is thrown and caught.
(module
  (tag $error (param i64))
  (func $throw (param i64) (throw $error (local.get 0)))
  (func (export "t") (result i64) (local $held exnref)
    (local.set $held (block $caught (result exnref)
      (try_table (catch_all_ref $caught) (call $throw (i64.const 12000000000)))
      (unreachable)))
    (block $second (result i64)
      (try_table (catch $error $second) (call $throw (i64.const 34)))
      (unreachable))
    (block $first (result i64)
      (try_table (catch $error $first) (throw_ref (local.get $held)))
      (unreachable))
    (i64.add)))
