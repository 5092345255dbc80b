/* Lays out the fields of each struct type, as ingot/abi/heap.h describes. */
#include "analysis/steps.h"

static void place_fields(plan *p, const wasm_type *type, type_plan *planned) {
    uint64_t end = p->layout.object.record_size;
    planned->field_offsets = ARENA_NEW(&p->storage, uint32_t, type->member_count);
    for (uint32_t i = 0; i < type->member_count; i++) {
        uint32_t size = plan_size_of(p, type->members[i]);
        end = align_up(end, size < INGOT_OBJECT_ALIGNMENT ? size : INGOT_OBJECT_ALIGNMENT);
        planned->field_offsets[i] = (uint32_t)end;
        end += size;
    }
    planned->size = (uint32_t)align_up(end, INGOT_OBJECT_ALIGNMENT);
}

void plan_objects(plan *p) {
    VECTOR_EACH (index, p->distinct_types) {
        const wasm_type *type = &p->module->types[*index];
        if (type->form == INGOT_STRUCT)
            place_fields(p, type, &p->types[*index]);
        else if (type->form == INGOT_ARRAY)
            p->types[*index].size = plan_size_of(p, type->members[0]);
    }
}
