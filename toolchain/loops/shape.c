/* Finds innermost loops, with no dominator tree. If every path backward from a latch reaches the
 * header, the header dominates the blocks on the way. If those can be ordered with every other edge
 * forward, no loop is nested inside. */
#include "loops/instruction.h"
#include "loops/loop.h"

#include <string.h>

static bool steps(LLVMValueRef phi, LLVMValueRef next) {
    return (is_addition(next) || opcode_of(next) == LLVMSub) &&
           (LLVMGetOperand(next, 0) == phi || LLVMGetOperand(next, 1) == phi);
}

LLVMBasicBlockRef find_latch(LLVMBasicBlockRef header) {
    EACH_PHI (phi, header)
        for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
            if (steps(phi, LLVMGetIncomingValue(phi, i)))
                return LLVMGetIncomingBlock(phi, i);
    return NULL;
}

int block_index(const loop *self, LLVMBasicBlockRef block) {
    for (unsigned i = 0; i < self->block_count; i++)
        if (self->blocks[i] == block)
            return (int)i;
    return -1;
}

/* NULL if this use takes the block's address. */
static LLVMBasicBlockRef edge_source(LLVMUseRef edge) {
    LLVMValueRef user = LLVMGetUser(edge);
    return LLVMIsAInstruction(user) ? LLVMGetInstructionParent(user) : NULL;
}

static bool add_predecessors(loop *self, LLVMValueRef block) {
    EACH_USE (edge, block) {
        if (opcode_of(LLVMGetUser(edge)) != LLVMBr)
            return false;
        if (block_index(self, edge_source(edge)) >= 0)
            continue;
        if (self->block_count == MAX_BLOCKS)
            return false;
        self->blocks[self->block_count++] = edge_source(edge);
    }
    return LLVMGetFirstUse(block) != NULL;
}

static bool collect_blocks(loop *self, LLVMBasicBlockRef header, LLVMBasicBlockRef latch) {
    self->blocks[self->block_count++] = header;
    if (latch != header)
        self->blocks[self->block_count++] = latch;
    for (unsigned i = 1; i < self->block_count; i++)
        if (!add_predecessors(self, LLVMBasicBlockAsValue(self->blocks[i])))
            return false;
    unsigned back_edges = 0;
    unsigned edges = 0;
    EACH_USE (edge, LLVMBasicBlockAsValue(header)) {
        if (!edge_source(edge))
            return false;
        back_edges += block_index(self, edge_source(edge)) >= 0;
        edges++;
    }
    return back_edges == 1 && edges > 1 && opcode_of(LLVMGetBasicBlockTerminator(latch)) == LLVMBr;
}

static bool follows_only(const loop *self, LLVMBasicBlockRef block, unsigned placed) {
    EACH_USE (edge, LLVMBasicBlockAsValue(block))
        if (block_index(self, edge_source(edge)) >= (int)placed)
            return false;
    return true;
}

static bool order_blocks(loop *self) {
    for (unsigned placed = 1; placed < self->block_count; placed++) {
        unsigned ready = placed;
        while (!follows_only(self, self->blocks[ready], placed))
            if (++ready == self->block_count)
                return false;
        LLVMBasicBlockRef block = self->blocks[ready];
        self->blocks[ready] = self->blocks[placed];
        self->blocks[placed] = block;
    }
    return true;
}

static void follow_branches(loop *self) {
    unsigned furthest = 0; /* a block before this one can be jumped over */
    for (unsigned i = 0; i < self->block_count; i++) {
        if (i >= furthest)
            self->guards[i] = (guard){0};
        else if (!has_one_predecessor(self->blocks[i]))
            self->tangled = true;
        loop_exit found = {.branch = LLVMGetBasicBlockTerminator(self->blocks[i])};
        unsigned successors = LLVMGetNumSuccessors(found.branch);
        for (unsigned s = 0; s < successors; s++) {
            LLVMBasicBlockRef successor = LLVMGetSuccessor(found.branch, s);
            *(block_index(self, successor) < 0 ? &found.outside : &found.inside) = successor;
        }
        if (found.outside)
            self->exits[self->exit_count++] = found;
        bool forks = successors == 2 && !found.outside;
        self->tangled = self->tangled || (forks && self->guards[i].condition);
        for (unsigned s = 0; s < successors; s++) {
            int next = block_index(self, LLVMGetSuccessor(found.branch, s));
            if (next <= 0)
                continue;
            self->guards[next] =
                forks ? (guard){LLVMGetCondition(found.branch), s == 1} : self->guards[i];
            furthest = (unsigned)next > furthest ? (unsigned)next : furthest;
        }
    }
}

static uint16_t *slot_of(loop *self, LLVMValueRef value) {
    size_t slot = ((uintptr_t)value / sizeof(void *)) % NODE_SLOTS;
    while (self->slots[slot] && self->nodes[self->slots[slot] - 1].value != value)
        slot = (slot + 1) % NODE_SLOTS;
    return &self->slots[slot];
}

node *node_of(loop *self, LLVMValueRef value) {
    uint16_t slot = *slot_of(self, value);
    return slot ? &self->nodes[slot - 1] : NULL;
}

bool is_guest_access(const loop *self, LLVMValueRef instruction) {
    return (opcode_of(instruction) == LLVMLoad || opcode_of(instruction) == LLVMStore) &&
           alias_tag(instruction) == self->options->memory_tag &&
           LLVMGetOrdering(instruction) == LLVMAtomicOrderingNotAtomic;
}

/* Nothing that passes can grow the memory, or write anything but the memory. */
static bool can_copy(const loop *self, LLVMValueRef instruction) {
    if (opcode_of(instruction) == LLVMPHI || is_guest_access(self, instruction))
        return true;
    if (opcode_of(instruction) == LLVMLoad)
        return !LLVMGetVolatile(instruction) &&
               LLVMGetOrdering(instruction) == LLVMAtomicOrderingNotAtomic;
    return operand_count(instruction) <= MAX_OPERANDS &&
           (is_speculatable(instruction) || is_division(instruction));
}

static bool collect_nodes(loop *self) {
    for (unsigned i = 0; i < self->block_count; i++)
        EACH_INSTRUCTION (instruction, self->blocks[i]) {
            if (opcode_of(instruction) == LLVMBr)
                continue;
            if (self->node_count == MAX_NODES || !can_copy(self, instruction))
                return false;
            bool stores = opcode_of(instruction) == LLVMStore;
            self->nodes[self->node_count++] =
                (node){.value = instruction, .when = stores ? self->guards[i] : (guard){0}};
            *slot_of(self, instruction) = (uint16_t)self->node_count;
            self->phi_count += i == 0 && opcode_of(instruction) == LLVMPHI;
            self->store_count += stores;
        }
    return true;
}

bool read_loop(loop *self, LLVMBasicBlockRef header, LLVMBasicBlockRef latch) {
    self->block_count = self->exit_count = self->node_count = 0;
    self->phi_count = self->store_count = 0;
    self->tangled = false;
    if (!collect_blocks(self, header, latch) || !order_blocks(self))
        return false;
    memset(self->slots, 0, sizeof self->slots);
    follow_branches(self);
    return collect_nodes(self);
}

/* A loop with several ways in is only judged by this value. It has one by the time it is copied. */
LLVMValueRef entry_value(const loop *self, LLVMValueRef header_phi) {
    bool latch_first = LLVMGetIncomingBlock(header_phi, 0) == self->blocks[self->block_count - 1];
    return LLVMGetIncomingValue(header_phi, latch_first);
}

LLVMValueRef next_value(const loop *self, LLVMValueRef header_phi) {
    return incoming_value(header_phi, self->blocks[self->block_count - 1]);
}
