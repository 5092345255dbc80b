/* Instruction families whose lowering has yet to land. Each traps, so that its tests fail. */
#include "lower/emitter.h"

void lower_simd(emitter *e, const wasm_instruction *instruction) {
    (void)instruction;
    trap_now(e, INGOT_TRAP_HOST);
}
void lower_atomic(emitter *e, const wasm_instruction *instruction) {
    (void)instruction;
    trap_now(e, INGOT_TRAP_HOST);
}
