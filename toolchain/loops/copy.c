/* Emits the fast copy of a loop. One counter of turns replaces all inductions, tested accesses
 * are plain and in bounds, and exits that the entry test ruled out are gone. Every other access,
 * check and exit stays as it was, so LLVM keeps the stores around it in order. */
#include "loops/instruction.h"
#include "loops/loop.h"

typedef struct copier {
    loop *owner;
    LLVMTypeRef result;
    LLVMValueRef count;           /* of turns */
    LLVMValueRef turn, next_turn; /* from 0 */
    LLVMBasicBlockRef blocks[MAX_BLOCKS];
} copier;

/* A re-rolled loop uses only steps that are constant and divide evenly. */
static LLVMValueRef per_turn(const loop *self, LLVMValueRef step) {
    int64_t constant = 0;
    if (!integer_constant(step, &constant))
        return step;
    return make_integer(LLVMTypeOf(step), (uint64_t)(constant / self->turns));
}

LLVMValueRef emit_address(loop *self, const node *access, LLVMValueRef turn) {
    LLVMBuilderRef b = self->builder;
    const span *indices = access->place;
    LLVMTypeRef byte = LLVMInt8TypeInContext(LLVMGetTypeContext(self->index_type));
    LLVMValueRef offset = make_integer(self->index_type, (uint64_t)(access->offset - indices->low));
    LLVMValueRef first = LLVMBuildInBoundsGEP2(b, byte, indices->pointer, &offset, 1, "");
    LLVMValueRef travel = LLVMBuildNSWMul(b, turn, per_turn(self, indices->step), "");
    return LLVMBuildInBoundsGEP2(b, byte, first, &travel, 1, "");
}

static LLVMValueRef advance(loop *self, const node *item, LLVMValueRef times, LLVMValueRef step) {
    LLVMBuilderRef b = self->builder;
    times = LLVMBuildIntCast2(b, times, LLVMTypeOf(item->value), false, "");
    return LLVMBuildAdd(b, item->first, LLVMBuildMul(b, times, step, ""), "");
}

static LLVMValueRef copy_of(loop *self, LLVMValueRef value) {
    const node *inside = node_of(self, value);
    return inside ? inside->copy : value;
}

static LLVMValueRef copy_inner_phi(copier *self, LLVMValueRef phi) {
    loop *owner = self->owner;
    LLVMValueRef copy = LLVMBuildPhi(owner->builder, LLVMTypeOf(phi), "");
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
        add_incoming(copy, copy_of(owner, LLVMGetIncomingValue(phi, i)),
                     self->blocks[block_index(owner, LLVMGetIncomingBlock(phi, i))]);
    return copy;
}

static LLVMValueRef copy_access(copier *self, const node *item, LLVMValueRef stored) {
    return insert_access(self->owner->builder, item->value, accessed_type(item->value),
                         emit_address(self->owner, item, self->turn), stored);
}

static LLVMValueRef copy_guarded_store(copier *self, const node *item, LLVMValueRef *inputs) {
    LLVMBuilderRef b = self->owner->builder;
    LLVMBasicBlockRef stores = append_block(b);
    LLVMBasicBlockRef after = append_block(b);
    LLVMBuildCondBr(b, item->when.negated ? LLVMBuildNot(b, inputs[1], "") : inputs[1], stores,
                    after);
    LLVMPositionBuilderAtEnd(b, stores);
    LLVMValueRef store = copy_access(self, item, inputs[0]);
    LLVMBuildBr(b, after);
    LLVMPositionBuilderAtEnd(b, after);
    return store;
}

static LLVMValueRef copy_node(copier *self, const node *item) {
    loop *owner = self->owner;
    if (item->kind == NODE_AFFINE)
        return advance(owner, item, self->turn, per_turn(owner, item->step));
    if (opcode_of(item->value) == LLVMPHI)
        return copy_inner_phi(self, item->value);
    LLVMValueRef inputs[MAX_OPERANDS] = {0};
    for (unsigned i = 0; i < input_count(item); i++)
        inputs[i] = copy_of(owner, input_of(item, i));
    if (!item->place)
        return insert_copy(owner->builder, item->value, inputs);
    return owner->straight && item->when.condition ? copy_guarded_store(self, item, inputs)
                                                   : copy_access(self, item, inputs[0]);
}

static LLVMValueRef value_at_exit(loop *self, const loop_exit *way_out, LLVMValueRef phi) {
    LLVMValueRef value = incoming_value(phi, LLVMGetInstructionParent(way_out->branch));
    const node *inside = node_of(self, value);
    if (!inside)
        return value;
    if (inside->kind == NODE_AFFINE && way_out->kind == EXIT_COUNTED)
        return advance(self, inside, self->last, inside->step);
    return inside->kind == NODE_VARYING ? in_first_turn(self, inside)->copy : inside->copy;
}

static LLVMTypeRef result_type(loop *self) {
    LLVMContextRef context = LLVMGetTypeContext(self->index_type);
    VECTOR(LLVMTypeRef) fields = {0};
    VECTOR_PUSH(fields, LLVMInt32TypeInContext(context));
    EACH_EXIT (way_out, self)
        if (way_out->kind != EXIT_RULED_OUT)
            EACH_PHI (phi, way_out->outside)
                VECTOR_PUSH(fields, LLVMTypeOf(phi));
    LLVMTypeRef type =
        LLVMStructTypeInContext(context, fields.items, (unsigned)fields.count, false);
    VECTOR_FREE(fields);
    return type;
}

static LLVMBasicBlockRef emit_return(copier *self, const loop_exit *taken) {
    loop *owner = self->owner;
    LLVMBuilderRef b = owner->builder;
    LLVMBasicBlockRef resume = LLVMGetInsertBlock(b);
    LLVMBasicBlockRef block = append_block(b);
    LLVMPositionBuilderAtEnd(b, block);
    LLVMValueRef number =
        make_integer(LLVMStructGetTypeAtIndex(self->result, 0), (uint64_t)(taken - owner->exits));
    LLVMValueRef result = LLVMBuildInsertValue(b, LLVMGetPoison(self->result), number, 0, "");
    unsigned field = 1;
    EACH_OF (earlier, owner->exits, taken - owner->exits)
        EACH_PHI (phi, earlier->outside)
            field += earlier->kind != EXIT_RULED_OUT;
    EACH_PHI (phi, taken->outside)
        result = LLVMBuildInsertValue(b, result, value_at_exit(owner, taken, phi), field++, "");
    LLVMBuildRet(b, result);
    LLVMPositionBuilderAtEnd(b, resume);
    return block;
}

static void emit_counted_exit(copier *self, LLVMBasicBlockRef onward) {
    LLVMBuilderRef b = self->owner->builder;
    LLVMValueRef done = LLVMBuildICmp(b, LLVMIntEQ, self->next_turn, self->count, "");
    LLVMBuildCondBr(b, done, emit_return(self, self->owner->counted_exit), onward);
}

static void copy_branch(copier *self, LLVMValueRef branch) {
    loop *owner = self->owner;
    const loop_exit *way_out = NULL;
    EACH_EXIT (candidate, owner)
        if (candidate->branch == branch)
            way_out = candidate;
    if (way_out && way_out->kind != EXIT_KEPT) {
        LLVMBasicBlockRef onward = self->blocks[block_index(owner, way_out->inside)];
        if (way_out->kind == EXIT_COUNTED)
            emit_counted_exit(self, onward);
        else
            LLVMBuildBr(owner->builder, onward);
        return;
    }
    LLVMValueRef copy = LLVMInstructionClone(branch); /* with its weights */
    if (LLVMIsConditional(branch))
        LLVMSetCondition(copy, copy_of(owner, LLVMGetCondition(branch)));
    for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++) {
        LLVMBasicBlockRef successor = LLVMGetSuccessor(branch, i);
        bool leaves = way_out && successor == way_out->outside;
        LLVMSetSuccessor(copy, i,
                         leaves ? emit_return(self, way_out)
                                : self->blocks[block_index(owner, successor)]);
    }
    LLVMInsertIntoBuilder(owner->builder, copy);
}

static void copy_body(copier *self) {
    loop *owner = self->owner;
    for (unsigned i = 0; i < owner->block_count; i++) {
        if (!owner->straight)
            LLVMPositionBuilderAtEnd(owner->builder, self->blocks[i]);
        EACH_INSTRUCTION (instruction, owner->blocks[i]) {
            node *item = node_of(owner, instruction);
            if (!item && !owner->straight)
                copy_branch(self, instruction);
            else if (item && !item->copy && (item->needed || item->kind == NODE_INVARIANT))
                item->copy = copy_node(self, item);
        }
    }
    if (owner->straight)
        emit_counted_exit(self, self->blocks[0]);
}

static void open_header(copier *self, LLVMValueRef first_turn) {
    loop *owner = self->owner;
    LLVMBuilderRef b = owner->builder;
    LLVMBasicBlockRef before = LLVMGetInsertBlock(b);
    LLVMBuildBr(b, self->blocks[0]);
    LLVMPositionBuilderAtEnd(b, self->blocks[0]);
    EACH_HEADER_PHI (phi, owner)
        if (phi->kind == NODE_VARYING) {
            LLVMValueRef start = phi->copy;
            phi->copy = LLVMBuildPhi(b, LLVMTypeOf(phi->value), "");
            add_incoming(phi->copy, start, before);
        }
    self->turn = LLVMBuildPhi(b, owner->index_type, "");
    add_incoming(self->turn, first_turn, before);
    self->next_turn = LLVMBuildNSWAdd(b, self->turn, make_integer(owner->index_type, 1), "");
    LLVMSetNUW(self->next_turn, true);
}

static void close_header(copier *self) {
    loop *owner = self->owner;
    LLVMBasicBlockRef latch = LLVMGetInsertBlock(owner->builder);
    add_incoming(self->turn, self->next_turn, latch);
    EACH_HEADER_PHI (phi, owner)
        if (phi->kind == NODE_VARYING)
            add_incoming(phi->copy, copy_of(owner, next_turn_value(owner, phi)), latch);
}

LLVMBasicBlockRef emit_copy(loop *self, LLVMTypeRef *result, bool *widened) {
    LLVMBuilderRef b = self->builder;
    LLVMTypeRef index = self->index_type;
    copier state = {.owner = self, .result = result_type(self)};
    LLVMBasicBlockRef entry = append_block(b);
    LLVMPositionBuilderAtEnd(b, entry);
    LLVMValueRef last = LLVMBuildTruncOrBitCast(b, self->last, index, "");
    state.count = LLVMBuildNSWMul(b, LLVMBuildNSWAdd(b, last, make_integer(index, 1), ""),
                                  make_integer(index, self->turns), "");
    EACH_HEADER_PHI (phi, self)
        if (phi->kind == NODE_VARYING)
            phi->copy = entry_value(self, phi->value);
    LLVMValueRef done = emit_wide_loop(self, state.count);

    for (unsigned i = 0; i < (self->straight ? 1 : self->block_count); i++)
        state.blocks[i] = append_block(b);
    open_header(&state, done ? done : LLVMConstNull(index));
    copy_body(&state);
    close_header(&state);
    *result = state.result;
    *widened = done != NULL;
    return entry;
}
