/* Reads and validates any bytes. Of a valid module it then checks what later steps rely on. */
#include "fuzz.h"
#include "inspect/inspect.h"
#include "wasm/instruction.h"

/* Validated code decodes to its last byte, which is an `end`. */
static void walk(const wasm_module *module, wasm_range code) {
    wasm_cursor cursor = wasm_cursor_at(module, code);
    wasm_instruction instruction;
    uint32_t last = code.end;
    while (wasm_decode(&cursor, &instruction))
        last = instruction.offset;
    REQUIRE(last + 1 == code.end && instruction.opcode == OP_END);
}

static void check_types(const wasm_module *module) {
    for (uint32_t i = 0; i < module->type_count; i++) {
        const wasm_type *type = &module->types[i];
        REQUIRE(type->canonical <= i && module->types[type->canonical].members == type->members);
        for (uint32_t j = 0; j < type->member_count; j++) {
            ingot_type member = wasm_unpacked(type->members[j]) & ~(ingot_type)INGOT_NULLABLE;
            if (member & INGOT_DEFINED)
                REQUIRE(member == wasm_reference_to(module, ingot_type_index(member)));
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    wasm_module module;
    diagnostic error = {0};
    bool valid = wasm_read(bytes, size, &module, &error);
    REQUIRE(valid == !error.message[0]);
    check_types(&module);
    for (uint32_t i = module.imported[INGOT_KIND_FUNCTION]; i < module.function_count; i++)
        walk(&module, module.functions[i].body);
    for (uint32_t i = module.imported[INGOT_KIND_GLOBAL]; i < module.global_count; i++)
        walk(&module, module.globals[i].initializer);
    json_t *report = valid ? inspect(bytes, size, &error) : NULL;
    REQUIRE(valid == (report != NULL));
    json_decref(report);
    wasm_module_free(&module);
    return 0;
}
