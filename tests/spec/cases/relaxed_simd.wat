;; expect: 23
;; Operands for which every permitted behaviour gives the same result.
(module
  (global $three (export "three") (mut f32) (f32.const 3))
  (func (export "t") (result i32)
    (i32x4.extract_lane 1 (i32x4.relaxed_trunc_f32x4_s
      (f32x4.relaxed_madd (f32x4.splat (global.get $three)) (v128.const f32x4 1 7 1 1)
        (v128.const f32x4 0 2 0 0))))))
