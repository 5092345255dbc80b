;; Where the compiler reasons about addresses and branches, at the edges of what it may assume.

(module
  (memory 1)
  (data (i32.const 0) "\01\02\03\04\05\06\07\08")
  (data (i32.const 65532) "\f1\f2\f3\f4")

  ;; An addition wraps, where an offset would not.
  (func (export "wraps") (param $p i32) (result i32)
    (i32.add (i32.load8_u (i32.add (local.get $p) (i32.const 8)))
             (i32.load8_u (i32.add (local.get $p) (i32.const 10)))))
  (func (export "descends") (param $p i32) (result i32)
    (i32.add (i32.load8_u (local.get $p))
             (i32.load8_u (i32.add (local.get $p) (i32.const -2)))))
  ;; The first access says nothing about a path that skipped it.
  (func (export "skips") (param $p i32) (param $first i32) (result i32)
    (if (local.get $first) (then (drop (i32.load8_u (local.get $p)))))
    (i32.load8_u (i32.add (local.get $p) (i32.const 8))))
  ;; Only the second store traps, so the first is seen.
  (func (export "stores") (param $p i32)
    (i32.store8 (local.get $p) (i32.const 0x77))
    (i32.store8 (i32.add (local.get $p) (i32.const 4)) (i32.const 0x88)))
  ;; A later access must not trap ahead of a division.
  (func (export "divides") (param $p i32) (param $by i32) (result i32)
    (i32.add (i32.div_u (i32.load8_u (local.get $p)) (local.get $by))
             (i32.load8_u offset=4 (local.get $p))))
  ;; The first is small enough to need no check, and the second is one byte too large.
  (func (export "fits") (param $i i32) (result i32)
    (i32.load offset=64512 (i32.shl (i32.and (local.get $i) (i32.const 255)) (i32.const 2))))
  (func (export "overshoots") (param $i i32) (result i32)
    (i32.load offset=64513 (i32.shl (i32.and (local.get $i) (i32.const 255)) (i32.const 2))))
  (func (export "byte") (param i32) (result i32) (i32.load8_u (local.get 0))))

(assert_return (invoke "wraps" (i32.const -8)) (i32.const 4))
(assert_trap (invoke "wraps" (i32.const 65526)) "out of bounds memory access")
(assert_return (invoke "descends" (i32.const 2)) (i32.const 4))
(assert_trap (invoke "descends" (i32.const 1)) "out of bounds memory access")
(assert_return (invoke "skips" (i32.const -7) (i32.const 0)) (i32.const 2))
(assert_trap (invoke "skips" (i32.const -7) (i32.const 1)) "out of bounds memory access")
(assert_trap (invoke "divides" (i32.const 65535) (i32.const 0)) "integer divide by zero")
(assert_trap (invoke "divides" (i32.const 65535) (i32.const 1)) "out of bounds memory access")
(assert_return (invoke "fits" (i32.const -1)) (i32.const 0xf4f3f2f1))
(assert_trap (invoke "overshoots" (i32.const -1)) "out of bounds memory access")
(assert_trap (invoke "stores" (i32.const 65533)) "out of bounds memory access")
(assert_return (invoke "byte" (i32.const 65533)) (i32.const 0x77))

;; Gotos as Go spells them: forwards, backwards, and with a number beyond the table.
(module
  (func (export "gotos") (param $pc i32) (param $laps i32) (result i32) (local $trace i32)
    (block $done
      (loop $dispatch
        (block $3 (block $2 (block $1 (block $0
          (br_table $0 $1 $2 $3 $done (local.get $pc)))
          (local.set $trace (i32.add (local.get $trace) (i32.const 1)))
          (local.set $pc (i32.const 2))
          (br $dispatch))
          (local.set $trace (i32.add (local.get $trace) (i32.const 10)))
          (local.set $pc (i32.const 3))
          (br_if $dispatch (i32.eqz (local.get $laps))))
          (local.set $trace (i32.add (local.get $trace) (i32.const 100)))
          (local.set $laps (i32.sub (local.get $laps) (i32.const 1)))
          (local.set $pc (i32.const 1))
          (br $dispatch))
        (local.set $trace (i32.add (local.get $trace) (i32.const 1000)))
        (local.set $pc (i32.const 9))
        (br $dispatch)))
    (i32.add (local.get $trace) (i32.mul (local.get $pc) (i32.const 10000)))))

(assert_return (invoke "gotos" (i32.const 0) (i32.const 2)) (i32.const 91221))
(assert_return (invoke "gotos" (i32.const 1) (i32.const 0)) (i32.const 91010))
(assert_return (invoke "gotos" (i32.const 4) (i32.const 0)) (i32.const 40000))

;; A load traps even if a select passes it over, in a loop or out of one.
(module
  (memory 1)
  (func (export "unchosen") (param $p i32) (param $other i32) (param $which i32) (result i32)
    (select (local.get $other) (i32.load (local.get $p)) (local.get $which)))
  (func (export "unchosen_in_loop") (param $p i32) (param $value i64) (param $n i32) (result i64)
    (loop $again
      (local.set $value
        (select (i64.load (local.get $p)) (local.get $value)
                (i64.eqz (i64.mul (local.get $value) (local.get $value)))))
      (local.set $p (i32.mul (local.get $p) (i32.const 2)))
      (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (local.get $value)))

(assert_return (invoke "unchosen" (i32.const 0) (i32.const 7) (i32.const 1)) (i32.const 7))
(assert_trap (invoke "unchosen" (i32.const 65533) (i32.const 7) (i32.const 1)) "out of bounds memory access")
(assert_return (invoke "unchosen_in_loop" (i32.const 1) (i64.const 7) (i32.const 16)) (i64.const 7))
(assert_trap (invoke "unchosen_in_loop" (i32.const 1) (i64.const 7) (i32.const 17)) "out of bounds memory access")

;; A vector load traps even if only the lanes that are in bounds are used.
(module
  (memory 1)
  (func (export "splat") (param $p i32) (result v128)
    (i32x4.splat (i32x4.extract_lane 0 (v128.load (local.get $p)))))
  (func (export "extend") (param $p i32) (result v128)
    (i16x8.extend_low_i8x16_u (v128.load (local.get $p))))
  (func (export "convert") (param $p i32) (result v128)
    (f64x2.convert_low_i32x4_s (v128.load (local.get $p))))
  (func (export "lane") (param $p i32) (result i64)
    (i64x2.extract_lane 0 (v128.load (local.get $p)))))

(assert_return (invoke "splat" (i32.const 65520)) (v128.const i32x4 0 0 0 0))
(assert_trap (invoke "splat" (i32.const 65528)) "out of bounds memory access")
(assert_trap (invoke "extend" (i32.const 65528)) "out of bounds memory access")
(assert_trap (invoke "convert" (i32.const 65528)) "out of bounds memory access")
(assert_trap (invoke "lane" (i32.const 65528)) "out of bounds memory access")

;; A select is not a minimum: it treats the zeros as equal, and passes over any NaN.
(module
  (func (export "below_zero") (param f32) (result f32)
    (select (local.get 0) (f32.const 0) (f32.lt (local.get 0) (f32.const 0))))
  (func (export "above_five") (param f64) (result f64)
    (if (result f64) (f64.gt (local.get 0) (f64.const 5)) (then (local.get 0)) (else (f64.const 5))))
  (func (export "pmin") (param v128) (result v128)
    (f32x4.pmin (v128.const f32x4 0 0 5 5) (local.get 0))))

(assert_return (invoke "below_zero" (f32.const -0)) (f32.const 0))
(assert_return (invoke "below_zero" (f32.const nan:0x200000)) (f32.const 0))
(assert_return (invoke "above_five" (f64.const nan:0x4000000000000)) (f64.const 5))
(assert_return (invoke "pmin" (v128.const f32x4 -0 -1 nan:0x200000 9)) (v128.const f32x4 0 -1 5 5))

;; The second loop reads through an address that the first computed, and then stores there.
(module
  (memory 1)
  (data (i32.const 1104) "\01")
  (func (export "add") (param $p i32) (param $end i32) (result i32) (local $q i32) (local $step i32)
    (loop $seek
      (br_if $seek (i32.eqz (i32.load (local.tee $p (i32.add (local.get $p) (i32.const 4)))))))
    (local.set $q (i32.const 1024))
    (loop $add
      (local.set $step (i32.load (local.get $p)))
      (i32.store (local.get $q) (i32.add (i32.load (local.get $q)) (local.get $step)))
      (i32.store offset=4 (local.get $q) (i32.add (i32.load offset=4 (local.get $q)) (local.get $step)))
      (br_if $add (i32.ne (local.tee $q (i32.add (local.get $q) (i32.const 8))) (local.get $end))))
    (i32.load (i32.const 1108))))
(assert_return (invoke "add" (i32.const 1024) (i32.const 2048)) (i32.const 1))
