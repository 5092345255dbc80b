/* Recognises a body that is several unrolled turns of a shorter loop. The vectoriser does far
 * better with the shorter one, whose accesses are adjacent.
 *
 * Two values are paired when the second is the first, one turn later: invariants are equal, affine
 * values and addresses are one turn's step apart, accesses have one turn's stores between them, and
 * anything else is the same operation on paired operands. A phi may be paired with any value,
 * provided that as many pairings as there are turns lead from it to its next value. If every store
 * is paired with the one a turn later, then by induction, repeating the first turn does what the
 * body does. */
#include "loops/instruction.h"
#include "loops/loop.h"

enum { MAX_TURNS = 16, PAIRING_BUDGET = 4000 };

typedef struct pairing {
    loop *owner;
    unsigned budget; /* commutative operands would make the search exponential */
    unsigned count;
    node *paired[MAX_NODES]; /* in order, so that a wrong guess can be undone */
} pairing;

bool turn_step(const loop *self, const span *indices, int64_t *step) {
    if (!constant_step(&indices->origin, INDEX_BITS, step) || *step % self->turns != 0)
        return false;
    *step /= self->turns;
    return true;
}

LLVMValueRef next_turn_value(const loop *self, const node *phi) {
    return self->turns > 1 ? phi->later->value : next_value(self, phi->value);
}

unsigned input_count(const node *item) {
    return operand_count(item->value) - (item->place != NULL);
}

static void undo(pairing *self, unsigned count) {
    while (self->count > count)
        self->paired[--self->count]->later = NULL;
}

static bool pair(pairing *self, LLVMValueRef early, LLVMValueRef late);

static bool pair_places(const loop *owner, const node *early, const node *late) {
    int64_t step = 0;
    return early->place == late->place && turn_step(owner, early->place, &step) &&
           late->offset == early->offset + step &&
           late->epoch == early->epoch + owner->store_count / owner->turns;
}

static bool pair_affine(const loop *owner, const node *early, const node *late) {
    unsigned width = integer_width(early->value);
    int64_t step = 0;
    int64_t distance = 0;
    return constant_step(&early->form, width, &step) && step % owner->turns == 0 &&
           constant_distance(&early->form, &late->form, width, &distance) &&
           distance == step / owner->turns;
}

/* NOLINTBEGIN(misc-no-recursion): the depth is at most MAX_NODES */
static bool pair_inputs(pairing *self, const node *early, const node *late, bool crossed) {
    unsigned before = self->count;
    for (unsigned i = 0; i < input_count(early); i++)
        if (!pair(self, LLVMGetOperand(early->value, i),
                  LLVMGetOperand(late->value, crossed && i < 2 ? 1 - i : i))) {
            undo(self, before);
            return false;
        }
    return true;
}

static bool pair_varying(pairing *self, const node *early, const node *late) {
    if (opcode_of(early->value) == LLVMPHI)
        return true;
    if (!same_operation(early->value, late->value) ||
        (early->place && !pair_places(self->owner, early, late)))
        return false;
    return pair_inputs(self, early, late, false) ||
           (is_commutative(early->value) && pair_inputs(self, early, late, true));
}

/* Leaves no pairing behind when it fails. */
static bool pair(pairing *self, LLVMValueRef early, LLVMValueRef late) {
    if (is_invariant(self->owner, early))
        return early == late;
    node *a = node_of(self->owner, early);
    node *b = node_of(self->owner, late);
    if (!b || a->kind != b->kind || LLVMTypeOf(early) != LLVMTypeOf(late) || self->budget == 0)
        return false;
    if (a->kind == NODE_AFFINE)
        return pair_affine(self->owner, a, b);
    if (a->later)
        return a->later == b;
    self->budget--;
    if (!pair_varying(self, a, b))
        return false;
    a->later = b;
    self->paired[self->count++] = a;
    return true;
}
/* NOLINTEND(misc-no-recursion) */

static const node *turns_later(const node *early, unsigned turns) {
    for (; early && turns > 0; turns--)
        early = early->later;
    return early;
}

static bool pair_stores(pairing *self) {
    loop *owner = self->owner;
    LLVMValueRef stores[MAX_NODES];
    unsigned count = 0;
    EACH_NODE (item, owner)
        if (opcode_of(item->value) == LLVMStore)
            stores[count++] = item->value;
    unsigned apart = count / owner->turns;
    for (unsigned i = 0; i + apart < count; i++)
        if (!pair(self, stores[i], stores[i + apart]))
            return false;
    return true;
}

/* No store need read a reduction, so look for what its next value was one turn before. Pairing
 * that value pairs the whole chain, back to the phi. */
static bool pair_recurrence(pairing *self, const node *phi) {
    loop *owner = self->owner;
    const node *next = node_of(owner, next_value(owner, phi->value));
    if (!next)
        return false;
    unsigned before = self->count;
    for (const node *guess = next; turns_later(phi, owner->turns) != next;) {
        undo(self, before);
        if (guess == owner->nodes)
            return false;
        guess--;
        (void)pair(self, guess->value, next->value);
    }
    return true;
}

node *in_first_turn(loop *self, const node *late) {
    EACH_NODE (item, self)
        if (turns_later(item, self->turns - 1) == late)
            return item;
    return NULL;
}

static bool mark_results(loop *self) {
    LLVMBasicBlockRef exiting = LLVMGetInstructionParent(self->counted_exit->branch);
    EACH_PHI (phi, self->counted_exit->outside) {
        const node *result = node_of(self, incoming_value(phi, exiting));
        if (!result || result->kind != NODE_VARYING)
            continue;
        node *early = in_first_turn(self, result);
        if (!early)
            return false;
        early->needed = true;
    }
    return true;
}

/* Marks the first turn, and checks that none of its loads comes after a store of the second. */
static bool mark_first_turn(loop *self) {
    unsigned stores = self->store_count / self->turns;
    EACH_NODE (item, self)
        item->needed = opcode_of(item->value) == LLVMStore && item->epoch < stores;
    EACH_HEADER_PHI (phi, self)
        if (phi->kind == NODE_VARYING)
            phi->needed = phi->later->needed = true;
    if (!mark_results(self))
        return false;
    for (unsigned n = self->node_count; n-- > self->phi_count;) {
        const node *item = &self->nodes[n];
        if (!item->needed || item->kind == NODE_AFFINE)
            continue;
        if (item->place && item->epoch > stores)
            return false;
        for (unsigned i = 0; i < input_count(item); i++) {
            node *input = node_of(self, LLVMGetOperand(item->value, i));
            if (input)
                input->needed = true;
        }
    }
    return true;
}

static bool has_turns(loop *self) {
    pairing search = {.owner = self, .budget = PAIRING_BUDGET};
    bool found = self->store_count % self->turns == 0 && pair_stores(&search);
    EACH_HEADER_PHI (phi, self)
        found = found && (phi->kind == NODE_AFFINE || pair_recurrence(&search, phi));
    if (found && search.count > 0 && mark_first_turn(self))
        return true;
    undo(&search, 0);
    return false;
}

void reroll(loop *self) {
    for (self->turns = self->straight ? MAX_TURNS : 1; self->turns > 1; self->turns--)
        if (has_turns(self))
            return;
    EACH_NODE (item, self)
        item->needed = true;
}
