/* Recognises a body that is several unrolled turns of a shorter loop. The vectoriser does far
 * better with the shorter one, whose accesses are adjacent.
 *
 * Two values are paired when the second is the first, one turn later: invariants are equal, affine
 * values and addresses are one turn's step apart, and anything else is the same operation on paired
 * operands. A phi may be paired with any value, provided that as many pairings as there are turns
 * lead from it to its next value. If the stores form such chains too, then by induction, repeating
 * the first turn computes what the body does.
 *
 * The guest's compiler may have moved an access from one turn past those of another. Putting it
 * back is harmless only if they touch different bytes, which the entry test may have to show. */
#include "loops/instruction.h"
#include "loops/loop.h"

#include <string.h>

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
    return operand_count(item->value) - (item->place && !item->when.condition);
}

LLVMValueRef input_of(const node *item, unsigned index) {
    bool is_guard = item->place && index == 1;
    return is_guard ? item->when.condition : LLVMGetOperand(item->value, index);
}

static void undo(pairing *self, unsigned count) {
    while (self->count > count)
        self->paired[--self->count]->later = NULL;
}

static bool pair(pairing *self, LLVMValueRef early, LLVMValueRef late);

static bool pair_places(const loop *owner, const node *early, const node *late) {
    int64_t step = 0;
    return input_count(early) == input_count(late) && early->when.negated == late->when.negated &&
           early->place == late->place && turn_step(owner, early->place, &step) &&
           late->offset == early->offset + step;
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
        if (!pair(self, input_of(early, i), input_of(late, crossed && i < 2 ? 1 - i : i))) {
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
    self->budget--;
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

/* Of the stores that are in no chain yet, the one that the loop's direction puts first. */
static node *earliest_store(loop *self, const bool *chained) {
    node *earliest = NULL;
    EACH_NODE (item, self) {
        if (opcode_of(item->value) != LLVMStore || chained[item - self->nodes])
            continue;
        int64_t step = 0;
        if (!earliest ||
            (item->place == earliest->place && turn_step(self, item->place, &step) &&
             (step < 0 ? item->offset > earliest->offset : item->offset < earliest->offset)))
            earliest = item;
    }
    return earliest;
}

static node *pair_store(pairing *self, const node *early, const bool *chained) {
    EACH_NODE (late, self->owner)
        if (!chained[late - self->owner->nodes] && pair(self, early->value, late->value))
            return late;
    return NULL;
}

/* Puts each store in a chain with one link a turn, and marks the first links. */
static bool pair_stores(pairing *self) {
    loop *owner = self->owner;
    bool chained[MAX_NODES] = {0};
    for (node *store; (store = earliest_store(owner, chained));) {
        store->needed = chained[store - owner->nodes] = true;
        for (unsigned turn = 1; turn < owner->turns; turn++) {
            store = pair_store(self, store, chained);
            if (!store)
                return false;
            chained[store - owner->nodes] = true;
        }
    }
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

static bool mark_first_turn(loop *self) {
    EACH_HEADER_PHI (phi, self)
        if (phi->kind == NODE_VARYING)
            phi->needed = phi->later->needed = true;
    if (!mark_results(self))
        return false;
    for (unsigned n = self->node_count; n-- > self->phi_count;) {
        const node *item = &self->nodes[n];
        if (!item->needed || item->kind == NODE_AFFINE)
            continue;
        for (unsigned i = 0; i < input_count(item); i++) {
            node *input = node_of(self, input_of(item, i));
            if (input)
                input->needed = true;
        }
    }
    return true;
}

/* The copy runs `first` and then `second`. If the body had them the other way round, they must not
 * overlap. */
static bool keep_order(loop *self, const node *first, const node *second) {
    if (first <= second ||
        (opcode_of(first->value) == LLVMLoad && opcode_of(second->value) == LLVMLoad))
        return true;
    if (first->place == second->place)
        return first->offset + first->size <= second->offset ||
               second->offset + second->size <= first->offset;
    self->apart[first->place - self->spans][second->place - self->spans] = true;
    return true;
}

static bool keep_dependences(loop *self) {
    const node *order[MAX_NODES];
    unsigned count = 0;
    for (unsigned turn = 0; turn < self->turns; turn++)
        EACH_NODE (item, self) {
            if (!item->needed || !item->place)
                continue;
            if (count == MAX_NODES)
                return false;
            const node *access = order[count++] = turns_later(item, turn);
            for (unsigned i = 0; i < count; i++)
                if (!access || !keep_order(self, order[i], access))
                    return false;
        }
    return true;
}

static void start_over(loop *self, bool all_needed) {
    memset(self->apart, 0, sizeof self->apart);
    EACH_NODE (item, self) {
        item->later = NULL;
        item->needed = all_needed;
    }
}

static bool has_turns(loop *self) {
    start_over(self, false);
    pairing search = {.owner = self, .budget = PAIRING_BUDGET};
    bool found = self->store_count % self->turns == 0 && pair_stores(&search);
    EACH_HEADER_PHI (phi, self)
        found = found && (phi->kind == NODE_AFFINE || pair_recurrence(&search, phi));
    return found && search.count > 0 && mark_first_turn(self) && keep_dependences(self);
}

void reroll(loop *self) {
    for (self->turns = self->straight ? MAX_TURNS : 1; self->turns > 1; self->turns--)
        if (has_turns(self))
            return;
    start_over(self, true);
}
