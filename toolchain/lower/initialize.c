/* The function that finishes instantiation, in the order that the spec gives. */
#include "lower/boundary.h"
#include "lower/control.h"

/* The back end's time grows faster than a block's length, so long runs of steps are cut up. */
enum { STEPS_PER_FUNCTION = 256 };

typedef struct initializer {
    emitter outer, part;
    LLVMBasicBlockRef resume; /* where `outer` goes on once `part` is done */
    uint32_t steps, parts;
} initializer;

static LLVMValueRef add_part(unit *u, uint32_t number) {
    LLVMTypeRef parameters[] = {u->pointer, u->pointer, u->pointer};
    text name = {0};
    text_printf(&name, "%s..initialize%u", u->plan->prefix, number);
    LLVMValueRef function =
        add_function(u, name.items, LLVMFunctionType(u->none, parameters, number ? 1 : 3, false));
    text_free(&name);
    add_attribute(function, "noinline");
    add_attribute(function, "optsize");
    return function;
}

static void end_part(initializer *init) {
    if (!init->parts)
        return;
    LLVMBuildRetVoid(init->part.ir);
    emitter_end(&init->part);
    LLVMPositionBuilderAtEnd(init->outer.ir, init->resume);
    LLVMBuildCall2(init->outer.ir, LLVMGlobalGetValueType(init->part.function), init->part.function,
                   &init->outer.context, 1, "");
}

/* The emitter for the next step. */
static emitter *step(initializer *init) {
    if (++init->steps % STEPS_PER_FUNCTION == 0) {
        end_part(init);
        init->resume = LLVMGetInsertBlock(init->outer.ir);
        emitter_begin(&init->part, init->outer.unit, add_part(init->outer.unit, ++init->parts));
        init->part.initializing = true;
    }
    return init->parts ? &init->part : &init->outer;
}

static void create_memories(initializer *init, const plan *p, uint64_t infos) {
    for (uint32_t i = p->module->imported[INGOT_KIND_MEMORY]; i < p->module->memory_count; i++) {
        emitter *e = step(init);
        LLVMValueRef info =
            constant_offset(e->unit, descriptor_address(e->unit),
                            infos + (uint64_t)i * p->layout.memory_info.record_size);
        if (p->module->memories[i].shared)
            BUILTIN(e, shared_memory_new, info);
        else
            BUILTIN(e, memory_new, info);
    }
}

static void create_tables(initializer *init, const plan *p, uint64_t infos) {
    for (uint32_t i = p->module->imported[INGOT_KIND_TABLE]; i < p->module->table_count; i++) {
        const wasm_table *table = &p->module->tables[i];
        if (p->tables[i].constant)
            continue;
        emitter *e = step(init);
        LLVMValueRef info = constant_offset(e->unit, descriptor_address(e->unit),
                                            infos + (uint64_t)i * p->layout.table_info.record_size);
        BUILTIN(e, table_new, info,
                wasm_range_size(table->initializer) ? evaluate(e, table->initializer)
                                                    : LLVMConstNull(e->unit->pointer));
    }
}

static void create_globals_and_tags(initializer *init, const plan *p) {
    const wasm_module *module = p->module;
    for (uint32_t i = module->imported[INGOT_KIND_TAG]; i < module->tag_count; i++) {
        emitter *e = step(init);
        store_field(e, state_address(e, p->tag_states[i]), p->layout.tag.type,
                    type_address(e->unit, module->tags[i].type));
    }
    for (uint32_t i = module->imported[INGOT_KIND_GLOBAL]; i < module->global_count; i++) {
        if (!p->globals[i].state)
            continue;
        emitter *e = step(init);
        LLVMValueRef value = evaluate(e, module->globals[i].initializer);
        if (!LLVMIsNull(value))
            store_to(e, REGION_GLOBALS, value, global_address(e, i));
    }
}

static void evaluate_elements(initializer *init, const plan *p) {
    for (uint32_t i = 0; i < p->module->element_count; i++) {
        const wasm_element *segment = &p->module->elements[i];
        for (uint32_t j = 0; p->elements[i].state && j < segment->item_count; j++) {
            emitter *e = step(init);
            const wasm_element_item *item = &segment->items[j];
            LLVMValueRef value = item->function != WASM_NO_INDEX
                                     ? function_reference(e, item->function)
                                     : evaluate(e, item->expression);
            store_to(e, REGION_ELEMENTS, value,
                     state_address(e, p->elements[i].state + j * p->target->pointer_size));
        }
    }
}

/* As the spec defines an active segment: an init of the whole, then a drop. */
static void apply_segment(emitter *e, wasm_range offset, uint32_t size, wasm_instruction copy,
                          uint32_t flag) {
    push(e, evaluate(e, offset));
    push(e, constant_i32(e, 0));
    push(e, constant_i32(e, size));
    (copy.opcode == OP_TABLE_INIT ? lower_table : lower_memory)(e, &copy);
    drop_segment(e, flag);
}

static void apply_elements(initializer *init, const plan *p) {
    for (uint32_t i = 0; i < p->module->element_count; i++) {
        const wasm_element *segment = &p->module->elements[i];
        wasm_instruction copy = {.opcode = OP_TABLE_INIT, .index = i, .second = segment->table};
        if (segment->mode == WASM_ACTIVE && p->elements[i].needed)
            apply_segment(step(init), segment->offset, segment->item_count, copy,
                          p->module->data_count + i);
    }
}

bool is_applied_data(const plan *p, const wasm_data *segment, uint32_t *address) {
    uint64_t start;
    if (segment->mode != WASM_ACTIVE || !plan_constant(p->module, segment->offset, &start) ||
        start > UINT32_MAX)
        return false;
    *address = (uint32_t)start;
    return true;
}

static void apply_data(initializer *init, const plan *p) {
    const wasm_module *module = p->module;
    for (uint32_t i = 0, address; i < module->data_count;) {
        uint32_t first = i;
        while (i < module->data_count && is_applied_data(p, &module->data[i], &address))
            i++;
        if (i > first) {
            emitter *e = step(init);
            BUILTIN(e, data_apply, constant_i32(e, first), constant_i32(e, i - first));
            continue;
        }
        const wasm_data *segment = &module->data[i];
        wasm_instruction copy = {.opcode = OP_MEMORY_INIT, .index = i, .second = segment->memory};
        if (segment->mode == WASM_ACTIVE)
            apply_segment(step(init), segment->offset, wasm_range_size(segment->contents), copy, i);
        i++;
    }
}

/* Never inlined, since its code takes for granted what has only just been set up. */
static void run(emitter *e, uint32_t function) {
    uint32_t type = e->module->functions[function].type;
    LLVMValueRef call = call_code(e, guest_function(e->unit, function), type);
    add_attribute(call, "noinline");
    resume_after_call(e, e->plan->functions[function].effects, type);
}

static void start(emitter *e) {
    const wasm_module *module = e->module;
    if (module->start != WASM_NO_INDEX)
        run(e, module->start);
    const wasm_export *reactor = wasm_find_export(module, "_initialize");
    if (reactor && reactor->kind == INGOT_KIND_FUNCTION &&
        !module->types[module->functions[reactor->index].type].member_count) {
        LLVMBasicBlockRef done = new_block(e);
        branch_rarely(e, LLVMBuildIsNotNull(e->ir, LLVMGetParam(e->function, 2), ""), done);
        run(e, reactor->index);
        LLVMBuildBr(e->ir, done);
        enter_block(e, done);
    }
    LLVMBuildRetVoid(e->ir);
}

LLVMValueRef define_initializer(unit *u, uint64_t memories, uint64_t tables) {
    const plan *p = u->plan;
    initializer init = {0};
    emitter_begin(&init.outer, u, add_part(u, 0));
    init.outer.initializing = true;
    if (p->flags & INGOT_BINDS_AT_RUN_TIME)
        call_builtin(&init.outer, INGOT_BUILTIN_bind_imports, NULL);
    create_memories(&init, p, memories);
    create_globals_and_tags(&init, p);
    create_tables(&init, p, tables);
    evaluate_elements(&init, p);
    apply_elements(&init, p);
    apply_data(&init, p);
    end_part(&init);
    start(&init.outer);
    emitter_end(&init.outer);
    return init.outer.function;
}
