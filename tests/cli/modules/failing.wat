;; Failures whose backtraces test_backtrace.py checks.
(module
  (memory 1 1)
  (type $bytes (array (mut i8)))
  (tag $oops)
  (tag $other)

  ;; Two instructions that could share a trap, two that could share a check, and a load that could
  ;; be part of an addition.
  (func $twins (export "twins") (param i32 i32) (result i32)
    (i32.add (i32.div_u (i32.const 61) (local.get 0)) (i32.div_u (i32.const 62) (local.get 1))))
  (func $pair (export "pair") (param i32) (result i32)
    (i32.add (i32.load offset=0x44 (local.get 0)) (i32.load offset=0x48 (local.get 0))))
  (func $arms (export "arms") (param i32) (result i32)
    (if (result i32) (local.get 0)
      (then (drop (i32.const 57)) (unreachable))
      (else (drop (i32.const 58)) (unreachable))))

  (func $hoard (export "hoard") (result i32)
    (array.len (array.new_default $bytes (i32.const 0x7000000))))
  (func $toss (throw $oops))
  (func $uncaught (export "uncaught") (block $b (try_table (catch $other $b) (call $toss))))
  (func $hostile (@name "a\1b[2J\0ab") (export "hostile") (unreachable))
  (func $rust (@name "_ZN4core9panicking5panic17h0123456789abcdefE") (export "rust") (unreachable)))
