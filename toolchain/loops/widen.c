/* Widens a loop that already uses 128-bit vectors, which LLVM's vectoriser leaves alone.
 *
 * A wide value is the values of several consecutive turns, end to end; a scalar counts as a vector
 * of one lane. Lane-wise operations and bit casts then need only a longer type, and a shuffle
 * repeats its mask for each turn. */
#include "loops/instruction.h"
#include "loops/loop.h"

enum { WASM_VECTOR_BYTES = 16, MAX_LANES = 256 };

typedef struct widener {
    loop *owner;
    unsigned factor;               /* turns at a time */
    unsigned readers[MAX_NODES];   /* of each node; a store counts as its own reader */
    const node *reader[MAX_NODES]; /* one of them */
    LLVMValueRef wide[MAX_NODES];
} widener;

static unsigned lane_count(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 1;
}

static LLVMTypeRef longer(LLVMTypeRef type, unsigned factor) {
    return LLVMVectorType(lane_type(type), lane_count(type) * factor);
}

static size_t index_of(const widener *self, const node *item) {
    return (size_t)(item - self->owner->nodes);
}

static bool is_used(const widener *self, const node *item) {
    return self->readers[index_of(self, item)] > 0;
}

static void add_reader(widener *self, LLVMValueRef value, const node *reader) {
    if (is_invariant(self->owner, value))
        return;
    size_t index = index_of(self, node_of(self->owner, value));
    self->readers[index]++;
    self->reader[index] = reader;
}

/* A cycle of additions that nothing else reads can be summed in any order. */
static bool is_sum(const widener *self, const node *phi) {
    const node *link = phi;
    do {
        if (self->readers[index_of(self, link)] != 1)
            return false;
        link = self->reader[index_of(self, link)];
    } while (opcode_of(link->value) == LLVMAdd);
    return link == phi && is_vector(phi->value);
}

static bool can_widen_node(const widener *self, const node *item) {
    LLVMValueRef value = item->value;
    int64_t constant = 0;
    if (item->kind == NODE_AFFINE || lane_count(LLVMTypeOf(value)) * self->factor > MAX_LANES)
        return false;
    if (item->place)
        return !item->when.condition && turn_step(self->owner, item->place, &constant) &&
               (constant == item->size || (constant == 0 && opcode_of(value) == LLVMLoad));
    switch (opcode_of(value)) {
    case LLVMPHI: return is_sum(self, item);
    case LLVMSelect: return is_vector(LLVMGetOperand(value, 0)) == is_vector(value);
    case LLVMInsertElement: return integer_constant(LLVMGetOperand(value, 2), &constant);
    case LLVMExtractElement: return integer_constant(LLVMGetOperand(value, 1), &constant);
    case LLVMCall: return is_lanewise_call(value);
    default: return opcode_of(value) != LLVMGetElementPtr && is_speculatable(value);
    }
}

/* Finds what the stores and phis need. The loop's results come from the turns that are left. */
static bool can_widen(widener *self) {
    loop *owner = self->owner;
    bool vectors = false;
    EACH_HEADER_PHI (phi, owner)
        if (phi->kind == NODE_VARYING)
            add_reader(self, next_turn_value(owner, phi), phi);
    for (unsigned n = owner->node_count; n-- > owner->phi_count;) {
        const node *item = &owner->nodes[n];
        if (opcode_of(item->value) == LLVMStore && item->needed)
            add_reader(self, item->value, item);
        if (!is_used(self, item))
            continue;
        vectors = vectors ||
                  is_vector(item->place ? LLVMGetOperand(item->value, 0) : item->value) ||
                  is_vector(item->value);
        for (unsigned i = 0; i < input_count(item); i++)
            add_reader(self, input_of(item, i), item);
    }
    EACH_NODE (item, owner) {
        bool carried = item->kind == NODE_VARYING && opcode_of(item->value) == LLVMPHI;
        if ((carried || is_used(self, item)) && !can_widen_node(self, item))
            return false;
    }
    return vectors;
}

/* Lane i of the result is lane picks[i] of `a` and `b` end to end; any lane if that is negative. */
static LLVMValueRef shuffle(widener *self, LLVMValueRef a, LLVMValueRef b, const int *picks,
                            unsigned count) {
    LLVMTypeRef type = LLVMInt32TypeInContext(LLVMGetValueContext(a));
    LLVMValueRef mask[MAX_LANES];
    for (unsigned i = 0; i < count; i++)
        mask[i] = picks[i] < 0 ? LLVMGetPoison(type) : make_integer(type, (unsigned)picks[i]);
    return LLVMBuildShuffleVector(self->owner->builder, a, b ? b : LLVMGetPoison(LLVMTypeOf(a)),
                                  LLVMConstVector(mask, count), "");
}

/* `period` lanes of a value, from `first`, `times` over. */
static LLVMValueRef cycle(widener *self, LLVMValueRef value, unsigned first, unsigned period,
                          unsigned times) {
    int picks[MAX_LANES] = {0};
    for (unsigned i = 0; i < period * times; i++)
        picks[i] = (int)(first + i % period);
    return shuffle(self, value, NULL, picks, period * times);
}

static LLVMValueRef repeat(widener *self, LLVMValueRef value) {
    LLVMTypeRef type = longer(LLVMTypeOf(value), 1);
    value = LLVMBuildBitCast(self->owner->builder, value, type, "");
    return cycle(self, value, 0, lane_count(type), self->factor);
}

static LLVMValueRef wide_value(widener *self, LLVMValueRef value) {
    if (is_invariant(self->owner, value))
        return repeat(self, hoist(self->owner, value));
    return self->wide[index_of(self, node_of(self->owner, value))];
}

static LLVMValueRef wide_operand(widener *self, LLVMValueRef instruction, unsigned index) {
    return wide_value(self, LLVMGetOperand(instruction, index));
}

/* Which lane of its operands, end to end, an instruction puts in a lane of its result. */
static int source_lane(LLVMValueRef value, unsigned lane) {
    if (opcode_of(value) == LLVMShuffleVector)
        return LLVMGetMaskValue(value, lane);
    uint64_t named = LLVMConstIntGetZExtValue(LLVMGetOperand(value, operand_count(value) - 1));
    if (opcode_of(value) == LLVMExtractElement)
        return (int)named;
    return (int)(lane == named ? lane_count(LLVMTypeOf(value)) : lane);
}

/* A shuffle, or a lane's insertion or extraction seen as one. */
static LLVMValueRef widen_shuffle(widener *self, LLVMValueRef value) {
    bool inserts = opcode_of(value) == LLVMInsertElement;
    int inputs = (int)lane_count(LLVMTypeOf(LLVMGetOperand(value, 0)));
    unsigned outputs = lane_count(LLVMTypeOf(value));
    int picks[MAX_LANES] = {0};
    for (unsigned i = 0; i < outputs * self->factor; i++) {
        int turn = (int)(i / outputs);
        int lane = source_lane(value, i % outputs);
        if (lane < inputs)
            picks[i] = lane < 0 ? lane : turn * inputs + lane;
        else
            picks[i] = inputs * (int)self->factor + turn * (inserts ? 1 : inputs) + lane - inputs;
    }
    LLVMValueRef second =
        opcode_of(value) == LLVMExtractElement ? NULL : wide_operand(self, value, 1);
    if (inserts)
        second = cycle(self, second, 0, self->factor, (unsigned)inputs);
    return shuffle(self, wide_operand(self, value, 0), second, picks, outputs * self->factor);
}

static LLVMValueRef widen_call(widener *self, LLVMValueRef call, LLVMTypeRef type) {
    LLVMValueRef callee = LLVMGetCalledValue(call);
    LLVMValueRef arguments[MAX_OPERANDS];
    unsigned count = LLVMGetNumArgOperands(call);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef argument = LLVMGetOperand(call, i);
        bool is_flag = LLVMTypeOf(argument) != LLVMTypeOf(call);
        arguments[i] = is_flag ? argument : wide_value(self, argument);
    }
    callee = LLVMGetIntrinsicDeclaration(LLVMGetGlobalParent(callee), LLVMGetIntrinsicID(callee),
                                         &type, 1);
    return LLVMBuildCall2(self->owner->builder, LLVMGlobalGetValueType(callee), callee, arguments,
                          count, "");
}

static bool stands_still(const node *access) {
    return LLVMIsNull(access->place->step);
}

static LLVMValueRef widen_access(widener *self, const node *access, LLVMValueRef turn) {
    LLVMBuilderRef b = self->owner->builder;
    LLVMValueRef value = access->value;
    LLVMValueRef pointer = emit_address(self->owner, access, turn);
    if (stands_still(access))
        return repeat(self, insert_access(b, value, accessed_type(value), pointer, NULL));
    return insert_access(b, value, longer(accessed_type(value), self->factor), pointer,
                         opcode_of(value) == LLVMStore ? wide_operand(self, value, 0) : NULL);
}

/* Whether it is like wasm's unsigned extension of the low or the high half of a vector. */
static bool extends_half(const widener *self, LLVMValueRef value) {
    LLVMTargetDataRef layout = self->owner->layout;
    LLVMValueRef half = LLVMGetOperand(value, 0);
    if (opcode_of(value) != LLVMZExt || opcode_of(half) != LLVMShuffleVector ||
        is_invariant(self->owner, half) || LLVMByteOrder(layout) != LLVMLittleEndian)
        return false;
    LLVMTypeRef whole = LLVMTypeOf(LLVMGetOperand(half, 0));
    unsigned count = lane_count(LLVMTypeOf(half));
    for (unsigned i = 0; i < count; i++)
        if ((unsigned)LLVMGetMaskValue(half, i) >= 2 * count)
            return false;
    return lane_count(whole) == 2 * count && 2 * count * self->factor <= MAX_LANES &&
           LLVMSizeOfTypeInBits(layout, whole) == LLVMSizeOfTypeInBits(layout, LLVMTypeOf(value));
}

/* As one shuffle with zeros it is one instruction, for no lane leaves its turn's 128 bits. */
static LLVMValueRef interleave_zeros(widener *self, LLVMValueRef half, LLVMTypeRef type) {
    LLVMValueRef whole = wide_operand(self, half, 0);
    unsigned lanes = lane_count(LLVMTypeOf(LLVMGetOperand(half, 0))), all = lanes * self->factor;
    int picks[MAX_LANES] = {0};
    for (unsigned i = 0; i < all; i++)
        picks[i] = i % 2 ? (int)all : (int)(i - i % lanes) + LLVMGetMaskValue(half, i % lanes / 2);
    LLVMValueRef pairs = shuffle(self, whole, LLVMConstNull(LLVMTypeOf(whole)), picks, all);
    return LLVMBuildBitCast(self->owner->builder, pairs, type, "");
}

static LLVMValueRef widen_operation(widener *self, LLVMValueRef value) {
    LLVMBuilderRef b = self->owner->builder;
    LLVMOpcode opcode = opcode_of(value);
    LLVMTypeRef type = longer(LLVMTypeOf(value), self->factor);
    if (opcode == LLVMCall)
        return widen_call(self, value, type);
    if (opcode == LLVMShuffleVector || opcode == LLVMInsertElement || opcode == LLVMExtractElement)
        return widen_shuffle(self, value);
    if (extends_half(self, value))
        return interleave_zeros(self, LLVMGetOperand(value, 0), type);
    LLVMValueRef in[MAX_OPERANDS] = {0};
    for (unsigned i = 0; i < operand_count(value); i++)
        in[i] = wide_operand(self, value, i);
    switch (opcode) {
    case LLVMFNeg: return LLVMBuildFNeg(b, in[0], "");
    case LLVMFreeze: return LLVMBuildFreeze(b, in[0], "");
    case LLVMICmp: return LLVMBuildICmp(b, LLVMGetICmpPredicate(value), in[0], in[1], "");
    case LLVMFCmp: return LLVMBuildFCmp(b, LLVMGetFCmpPredicate(value), in[0], in[1], "");
    case LLVMSelect: return LLVMBuildSelect(b, in[0], in[1], in[2], "");
    default:
        return LLVMIsACastInst(value) ? LLVMBuildCast(b, opcode, in[0], type, "")
                                      : LLVMBuildBinOp(b, opcode, in[0], in[1], "");
    }
}

/* Widening runs `early` for later turns before `late` for this one. That is harmless unless they
 * touch the same bytes. */
static LLVMValueRef emit_independent(widener *self, const node *early, const node *late,
                                     LLVMValueRef count) {
    loop *owner = self->owner;
    LLVMBuilderRef b = owner->builder;
    LLVMTypeRef type = owner->index_type;
    LLVMValueRef start[2];
    LLVMValueRef end[2];
    const node *both[] = {early, late};
    for (unsigned i = 0; i < 2; i++) {
        LLVMValueRef size = make_integer(type, both[i]->size);
        start[i] =
            LLVMBuildPtrToInt(b, emit_address(owner, both[i], LLVMConstNull(type)), type, "");
        size = stands_still(both[i]) ? size : LLVMBuildMul(b, size, count, "");
        end[i] = LLVMBuildAdd(b, start[i], size, "");
    }
    if (early->place->step != late->place->step)
        return LLVMBuildOr(b, LLVMBuildICmp(b, LLVMIntULE, end[0], start[1], ""),
                           LLVMBuildICmp(b, LLVMIntULE, end[1], start[0], ""), "");
    /* In step with each other, they meet only if `late` leads by less than one wide access. */
    LLVMValueRef lead = LLVMBuildSub(b, start[1], start[0], "");
    lead = LLVMBuildSub(b, lead, make_integer(type, 1), "");
    LLVMValueRef reach = make_integer(type, (uint64_t)early->size * self->factor - 1);
    return LLVMBuildICmp(b, LLVMIntUGE, lead, reach, "");
}

/* How many turns the wide loop does. */
static LLVMValueRef emit_share(widener *self, LLVMValueRef count) {
    loop *owner = self->owner;
    LLVMBuilderRef b = owner->builder;
    LLVMTypeRef type = owner->index_type;
    LLVMValueRef share = LLVMBuildAnd(b, LLVMBuildSub(b, count, make_integer(type, 1), ""),
                                      make_integer(type, -(uint64_t)self->factor), "");
    EACH_NODE (late, owner)
        for (const node *early = owner->nodes; late->place && early < late; early++)
            if (early->place && is_used(self, early) && is_used(self, late) &&
                (opcode_of(early->value) == LLVMStore || opcode_of(late->value) == LLVMStore))
                share = LLVMBuildSelect(b, emit_independent(self, early, late, count), share,
                                        LLVMConstNull(type), "");
    return share;
}

/* Adds each turn's part of a wide sum to the phi's starting value. */
static void fold_sum(widener *self, node *phi, LLVMValueRef wide) {
    unsigned lanes = lane_count(LLVMTypeOf(phi->value));
    for (unsigned turn = 0; turn < self->factor; turn++)
        phi->copy = LLVMBuildAdd(self->owner->builder, phi->copy,
                                 cycle(self, wide, turn * lanes, lanes, 1), "");
}

/* The loop tests at its top, so its phis hold the results. LLVM rotates it. */
LLVMValueRef emit_wide_loop(loop *self, LLVMValueRef count) {
    widener state = {.owner = self, .factor = self->options->vector_bytes / WASM_VECTOR_BYTES};
    if (state.factor < 2 || !self->straight || !can_widen(&state))
        return NULL;
    LLVMBuilderRef b = self->builder;
    LLVMValueRef share = emit_share(&state, count);
    LLVMBasicBlockRef before = LLVMGetInsertBlock(b);
    LLVMBasicBlockRef header = append_block(b);
    LLVMBasicBlockRef body = append_block(b);
    LLVMBasicBlockRef after = append_block(b);
    LLVMBuildBr(b, header);

    LLVMPositionBuilderAtEnd(b, header);
    LLVMValueRef turn = LLVMBuildPhi(b, self->index_type, "");
    EACH_HEADER_PHI (phi, self)
        if (is_used(&state, phi))
            state.wide[index_of(&state, phi)] =
                LLVMBuildPhi(b, longer(LLVMTypeOf(phi->value), state.factor), "");
    LLVMBuildCondBr(b, LLVMBuildICmp(b, LLVMIntNE, turn, share, ""), body, after);

    LLVMPositionBuilderAtEnd(b, body);
    EACH_BODY_NODE (item, self)
        if (is_used(&state, item))
            state.wide[index_of(&state, item)] = item->place ? widen_access(&state, item, turn)
                                                             : widen_operation(&state, item->value);
    LLVMValueRef stride = make_integer(self->index_type, state.factor);
    add_incoming(turn, LLVMConstNull(self->index_type), before);
    add_incoming(turn, LLVMBuildNSWAdd(b, turn, stride, ""), body);
    LLVMBuildBr(b, header);

    LLVMPositionBuilderAtEnd(b, after);
    EACH_HEADER_PHI (phi, self)
        if (is_used(&state, phi)) {
            LLVMValueRef sum = state.wide[index_of(&state, phi)];
            add_incoming(sum, LLVMConstNull(LLVMTypeOf(sum)), before);
            add_incoming(sum, wide_value(&state, next_turn_value(self, phi)), body);
            fold_sum(&state, phi, sum);
        }
    return share;
}
