/* Puts the references that a function holds across a collection on the shadow stack.
 *
 * A frame is linked only for the length of one call, and holds just what is live there. So a path
 * that makes no such call pays nothing, and the collector sees nothing dead. Each held value gets
 * a variable, which the call's reload assigns; mem2reg then turns those back into SSA.
 *
 * That code grows as references times calls. Past an allowance, a reference lives instead in a
 * frame that is linked for the whole function, and is read from there at each use. */
#include "lower/emitter.h"
#include "lower/liveness.h"
#include "lower/lower.h"

static void position_before(emitter *e, LLVMValueRef instruction) {
    LLVMPositionBuilderBefore(e->ir, instruction);
}

static LLVMValueRef frame_slot(emitter *e, LLVMValueRef frame, size_t slot) {
    return offset_by(e, frame,
                     e->plan->layout.frame.record_size + (slot * e->target->pointer_size));
}

static LLVMValueRef add_variable(emitter *e, LLVMTypeRef type) {
    LLVMPositionBuilderBefore(e->unit->aside,
                              LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(e->function)));
    return LLVMBuildAlloca(e->unit->aside, type, "");
}

static LLVMValueRef add_frame(emitter *e, size_t count) {
    size_t words = (e->plan->layout.frame.record_size / e->target->pointer_size) + count;
    return add_variable(e, LLVMArrayType2(e->unit->word, words));
}

static void link_frame(emitter *e, LLVMValueRef frame, size_t count) {
    const layout *records = &e->plan->layout;
    LLVMBuildStore(e->ir, load_state(e, records->instance.frames, e->unit->pointer),
                   offset_by(e, frame, records->frame.outer.offset));
    LLVMBuildStore(e->ir, constant_word(e, count),
                   offset_by(e, frame, records->frame.count.offset));
    store_state(e, records->instance.frames, frame);
}

static void unlink_frame(emitter *e, LLVMValueRef frame) {
    const layout *records = &e->plan->layout;
    store_state(e, records->instance.frames,
                LLVMBuildLoad2(e->ir, e->unit->pointer,
                               offset_by(e, frame, records->frame.outer.offset), ""));
}

static bool is_struct(LLVMValueRef value) {
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMStructTypeKind;
}

/* Stores the value's references in a row. */
static void spill(emitter *e, LLVMValueRef value, LLVMValueRef place) {
    LLVMTypeRef type = LLVMTypeOf(value);
    if (type == e->unit->reference)
        LLVMBuildStore(e->ir, value, place);
    for (unsigned i = 0, slot = 0; i < member_count(type); i++)
        if (member_type(type, i) == e->unit->reference)
            LLVMBuildStore(e->ir,
                           is_struct(value)
                               ? LLVMBuildExtractValue(e->ir, value, i, "")
                               : LLVMBuildExtractElement(e->ir, value, constant_i32(e, i), ""),
                           offset_by(e, place, (uint64_t)slot++ * e->target->pointer_size));
}

/* The value, with its references as they now are. */
static LLVMValueRef reload(emitter *e, LLVMValueRef value, LLVMValueRef place) {
    LLVMTypeRef type = LLVMTypeOf(value);
    if (type == e->unit->reference)
        return LLVMBuildLoad2(e->ir, type, place, "");
    for (unsigned i = 0, slot = 0; i < member_count(type); i++) {
        if (member_type(type, i) != e->unit->reference)
            continue;
        LLVMValueRef moved =
            LLVMBuildLoad2(e->ir, e->unit->reference,
                           offset_by(e, place, (uint64_t)slot++ * e->target->pointer_size), "");
        value = is_struct(value)
                    ? LLVMBuildInsertValue(e->ir, value, moved, i, "")
                    : LLVMBuildInsertElement(e->ir, value, moved, constant_i32(e, i), "");
    }
    return value;
}

static unsigned slots_for(const emitter *e, const traced_value *traced) {
    return reference_count(e->unit, LLVMTypeOf(traced->value));
}

static LLVMValueRef read_home(emitter *e, const traced_value *traced) {
    return traced->held == HELD_THROUGHOUT
               ? reload(e, traced->value, traced->home)
               : LLVMBuildLoad2(e->ir, LLVMTypeOf(traced->value), traced->home, "");
}

static void read_at_uses(emitter *e, const traced_value *traced) {
    /* A phi that names a block twice must have one value for it. */
    map at_ends = {0};
    VECTOR_EACH (use, traced->uses) {
        LLVMValueRef current;
        if (LLVMIsAPHINode(use->user)) {
            current = map_get(&at_ends, map_address(use->block));
            position_before(
                e, LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(use->user, use->operand)));
            if (!current)
                map_put(&at_ends, map_address(use->block), current = read_home(e, traced));
        } else {
            position_before(e, use->user);
            current = read_home(e, traced);
        }
        LLVMSetOperand(use->user, use->operand, current);
    }
    map_free(&at_ends);
}

/* `start` is the first instruction that the function had, apart from allocas. */
static LLVMValueRef first_place_after(LLVMValueRef definition, LLVMValueRef start) {
    if (LLVMIsAArgument(definition))
        return start;
    return LLVMIsAPHINode(definition) ? first_after_phis(LLVMGetInstructionParent(definition))
                                      : LLVMGetNextInstruction(definition);
}

static void write_at_definition(emitter *e, const traced_value *traced, LLVMValueRef start) {
    position_before(e, first_place_after(traced->value, start));
    if (traced->held == HELD_THROUGHOUT)
        spill(e, traced->value, traced->home);
    else
        LLVMBuildStore(e->ir, traced->value, traced->home);
}

static size_t slots_at(const emitter *e, const safepoint *point) {
    size_t count = 0;
    VECTOR_EACH (traced, point->held)
        count += slots_for(e, *traced);
    return count;
}

static void surround(emitter *e, const safepoint *point, LLVMValueRef frame) {
    LLVMValueRef after = LLVMGetNextInstruction(point->call);
    size_t slot = 0;
    VECTOR_EACH (traced, point->held) {
        position_before(e, point->call);
        LLVMValueRef value = read_home(e, *traced), place = frame_slot(e, frame, slot);
        spill(e, value, place);
        position_before(e, after);
        LLVMBuildStore(e->ir, reload(e, value, place), (*traced)->home);
        slot += slots_for(e, *traced);
    }
    position_before(e, point->call);
    link_frame(e, frame, slot);
    position_before(e, after);
    unlink_frame(e, frame);
}

static void unlink_at_returns(emitter *e, LLVMValueRef frame) {
    EACH_BLOCK (block, e->function) {
        LLVMValueRef last = LLVMGetBasicBlockTerminator(block);
        if (!LLVMIsAReturnInst(last))
            continue;
        LLVMValueRef call = LLVMGetPreviousInstruction(last);
        position_before(e, call && is_jump(call) ? call : last);
        unlink_frame(e, frame);
    }
}

/* Returns the frame that lasts as long as the function, or NULL if it needs none. */
static LLVMValueRef make_homes(emitter *e, const liveness *live, LLVMValueRef start) {
    size_t count = 0, slot = 0;
    VECTOR_EACH (traced, live->values)
        count += (*traced)->held == HELD_THROUGHOUT ? slots_for(e, *traced) : 0;
    LLVMValueRef frame = count ? add_frame(e, count) : NULL;
    position_before(e, start);
    if (frame) {
        LLVMBuildMemSet(e->ir, frame_slot(e, frame, 0), LLVMConstNull(e->unit->i8),
                        constant_word(e, count * e->target->pointer_size), e->target->pointer_size);
        link_frame(e, frame, count);
    }
    VECTOR_EACH (each, live->values) {
        traced_value *traced = *each;
        if (traced->held == HELD_AT_SAFEPOINTS) {
            traced->home = add_variable(e, LLVMTypeOf(traced->value));
        } else if (traced->held == HELD_THROUGHOUT) {
            traced->home = frame_slot(e, frame, slot);
            slot += slots_for(e, traced);
        }
    }
    return frame;
}

static void add_frames(emitter *e, const liveness *live) {
    LLVMValueRef start = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(e->function));
    LLVMValueRef lasting = make_homes(e, live, start);
    VECTOR_EACH (traced, live->values)
        if ((*traced)->held != HELD_NEVER)
            write_at_definition(e, *traced, start);
    VECTOR_EACH (traced, live->values)
        if ((*traced)->held != HELD_NEVER)
            read_at_uses(e, *traced);

    size_t most = 0;
    VECTOR_EACH (point, live->safepoints)
        most = slots_at(e, point) > most ? slots_at(e, point) : most;
    LLVMValueRef frame = most ? add_frame(e, most) : NULL;
    VECTOR_EACH (point, live->safepoints) {
        /* The mark would promise that the callee leaves this function's stack alone. */
        if (lasting || point->held.count)
            LLVMSetTailCallKind(point->call, LLVMTailCallKindNone);
        if (point->held.count)
            surround(e, point, frame);
    }
    if (lasting)
        unlink_at_returns(e, lasting);
}

static bool root_function(unit *u, LLVMValueRef function) {
    liveness live = find_liveness(u, function);
    bool holds_any = false;
    VECTOR_EACH (traced, live.values)
        holds_any |= (*traced)->held != HELD_NEVER;
    if (holds_any) {
        emitter e;
        emitter_resume(&e, u, function);
        add_frames(&e, &live);
        emitter_end(&e);
    }
    liveness_free(&live);
    return holds_any;
}

bool lower_roots(unit *u) {
    bool changed = false;
    EACH_FUNCTION (f, u->module)
        if (is_guest_code(f))
            changed |= root_function(u, f);
    return changed;
}
