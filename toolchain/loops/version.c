/* Chooses the loops to version, and joins each fast copy to its function:
 *
 *   long enough? --yes--> in range? --yes--> fast copy ---> the loop's exits
 *        |                    |                                   ^
 *        +--------------------+------------> exact loop ----------+
 *
 * The function is first put in loop-closed form, so that whatever follows the loop reads its values
 * through phis at the exits. Those phis and the header's are all that gain an edge. */
#include "ir/attributes.h"
#include "loops/instruction.h"
#include "loops/loop.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Transforms/PassBuilder.h>

enum {
    MAX_LOOPS = 100,         /* in one function; the back end is not linear in their number */
    MAX_KERNEL_BLOCKS = 120, /* in a larger function, hoisting mostly takes registers */
    LEAST_TURNS = 16,        /* below this, the test costs more than the copy saves */
    LEAST_VECTOR_TURNS = 6   /* the same, where a turn is a whole vector */
};

#define COMBINE "instcombine<no-verify-fixpoint>"
static const char prepare_passes[] = "loop-simplify,lcssa";
static const char copy_passes[] =
    "early-cse<memssa>," COMBINE ",simplifycfg,loop-mssa(loop-rotate,licm)";
static const char vector_passes[] =
    COMBINE ",simplifycfg,vector-combine,loop-unroll<O2>," COMBINE ",early-cse,loop-mssa(licm)";
static const char finish_passes[] = COMBINE ",simplifycfg,early-cse";
/* In a nest of loops, most of an entry test is the same each time. */
static const char nest_passes[] = "loop-mssa(licm)";

/* The pipelines are constants, so an error here is a fault in this file. */
static void run_passes(const loop *self, LLVMValueRef function, const char *passes) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMCantFail(LLVMRunPassesOnFunction(function, passes, self->options->machine, options));
    LLVMDisposePassBuilderOptions(options);
}

static bool uses_vectors(loop *self) {
    EACH_NODE (item, self)
        if (is_vector(item->value))
            return true;
    return false;
}

static uint64_t least_turns(loop *self) {
    return uses_vectors(self) ? LEAST_VECTOR_TURNS : LEAST_TURNS;
}

/* One check among many branches is not worth a copy. */
static bool removes_checks(const loop *self) {
    unsigned kept = 0;
    EACH_EXIT (way_out, self)
        kept += way_out->kind == EXIT_KEPT;
    return self->check_count >= 2 && self->check_count >= kept;
}

/* Whether the accesses cover most of the memory that the span passes over. A field of each of many
 * records can be vectorised too, but that takes much code and gains little. */
static bool is_dense(loop *self, const span *indices, int64_t step) {
    int64_t covered = 0;
    EACH_NODE (item, self)
        if (item->place == indices)
            covered += item->size;
    return 2 * covered > llabs(step);
}

/* What can be told without asking the vectoriser. */
static bool may_vectorise(loop *self) {
    bool has_effect = self->store_count > 0;
    EACH_EXIT (way_out, self)
        if (way_out->kind == EXIT_KEPT)
            return false;
    EACH_HEADER_PHI (phi, self)
        has_effect = has_effect || phi->kind == NODE_VARYING;
    bool moves = false;
    EACH_OF (indices, self->spans, self->span_count) {
        int64_t step = 0;
        if (!indices->memory)
            continue;
        if (!constant_step(&indices->origin, INDEX_BITS, &step) || !is_dense(self, indices, step))
            return false;
        moves = moves || step != 0;
    }
    return has_effect && moves && self->options->vector_bytes > 0;
}

static bool analyse(loop *self, LLVMBasicBlockRef header) {
    LLVMBasicBlockRef latch = find_latch(header);
    if (!latch || !read_loop(self, header, latch))
        return false;
    classify_nodes(self);
    return plan_proof(self) && (removes_checks(self) || may_vectorise(self)) &&
           most_iterations(self) >= least_turns(self);
}

static bool has_vectors(LLVMValueRef function) {
    EACH_BLOCK (block, function)
        EACH_INSTRUCTION (instruction, block)
            if (is_vector(instruction) ||
                (opcode_of(instruction) == LLVMStore && is_vector(LLVMGetOperand(instruction, 0))))
                return true;
    return false;
}

/* The optimised copy, or NULL if it turned out to be no faster than the loop. */
static LLVMValueRef make_fast_copy(loop *self, value_list *arguments) {
    LLVMTypeRef result = NULL;
    bool widened = false;
    LLVMBasicBlockRef entry = emit_copy(self, &result, &widened);
    LLVMValueRef copy = outline(entry, result, arguments);
    bool had_vectors = has_vectors(copy);
    add_fences(copy); /* a load that was volatile needed none */
    run_passes(self, copy, copy_passes);
    if (may_vectorise(self)) {
        remove_fences(copy);
        run_passes(self, copy, "loop-vectorize");
        add_fences(copy);
        run_passes(self, copy, vector_passes);
    }
    if (widened || removes_checks(self) || (!had_vectors && has_vectors(copy)))
        return copy;
    LLVMDeleteFunction(copy);
    return NULL;
}

/* Calls the copy, and goes on from the exit that it took. */
static void emit_call(loop *self, LLVMValueRef copy, const value_list *arguments) {
    LLVMBuilderRef b = self->builder;
    LLVMValueRef result = LLVMBuildCall2(b, LLVMGlobalGetValueType(copy), copy, arguments->items,
                                         (unsigned)arguments->count, "");
    LLVMValueRef taken = LLVMBuildExtractValue(b, result, 0, "");
    LLVMBasicBlockRef counted = append_block(b);
    LLVMValueRef choice = LLVMBuildSwitch(b, taken, counted, self->exit_count);
    unsigned field = 1;
    EACH_EXIT (way_out, self) {
        if (way_out->kind == EXIT_RULED_OUT)
            continue;
        LLVMBasicBlockRef edge = way_out->kind == EXIT_COUNTED ? counted : append_block(b);
        uint64_t number = (uint64_t)(way_out - self->exits);
        if (edge != counted)
            LLVMAddCase(choice, make_integer(LLVMTypeOf(taken), number), edge);
        LLVMPositionBuilderAtEnd(b, edge);
        EACH_PHI (phi, way_out->outside)
            add_incoming(phi, LLVMBuildExtractValue(b, result, field++, ""), edge);
        LLVMBuildBr(b, way_out->outside);
    }
}

/* The block through which the loop is always entered, or NULL if LLVM could not make one. */
static LLVMBasicBlockRef find_preheader(const loop *self) {
    LLVMValueRef phi = self->nodes[0].value;
    LLVMBasicBlockRef block =
        LLVMGetIncomingBlock(phi, block_index(self, LLVMGetIncomingBlock(phi, 0)) >= 0);
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
    bool only_way_in = LLVMCountIncoming(phi) == 2 && opcode_of(branch) == LLVMBr;
    return only_way_in && !LLVMIsConditional(branch) ? block : NULL;
}

/* Ends `block` with a branch to `onward` if the condition holds, and else to the exact loop. */
static void branch_or_fall_back(loop *self, LLVMBasicBlockRef block, LLVMValueRef condition,
                                LLVMBasicBlockRef onward) {
    LLVMPositionBuilderAtEnd(self->builder, block);
    LLVMBuildCondBr(self->builder, condition, onward, self->blocks[0]);
    EACH_HEADER_PHI (phi, self)
        add_incoming(phi->value, entry_value(self, phi->value), block);
}

static bool version_loop(loop *self) {
    LLVMBuilderRef b = self->builder;
    LLVMBasicBlockRef preheader = find_preheader(self);
    if (!preheader)
        return false;
    reroll(self);
    LLVMPositionBuilderAtEnd(b, preheader);
    LLVMSetCurrentDebugLocation2(b, LLVMInstructionGetDebugLoc(self->counted_exit->branch));

    LLVMBasicBlockRef length_test = append_block(b);
    LLVMBasicBlockRef range_test = append_block(b);
    LLVMPositionBuilderAtEnd(b, length_test);
    uint64_t least = (least_turns(self) + self->turns - 1) / self->turns;
    LLVMValueRef long_enough = emit_length_test(self, least < 2 ? 2 : least);
    LLVMPositionBuilderAtEnd(b, range_test);
    LLVMValueRef in_range = emit_range_test(self);

    value_list arguments = {0};
    LLVMValueRef copy = make_fast_copy(self, &arguments);
    if (copy) {
        LLVMPositionBuilderAtEnd(b, range_test);
        LLVMBasicBlockRef call = append_block(b);
        LLVMPositionBuilderAtEnd(b, call);
        emit_call(self, copy, &arguments);
        branch_or_fall_back(self, length_test, long_enough, range_test);
        branch_or_fall_back(self, range_test, in_range, call);
        /* LLVM's C API cannot take an edge from a phi, so the old way in stays, never taken. */
        LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(preheader));
        LLVMPositionBuilderAtEnd(b, preheader);
        LLVMBuildCondBr(b, LLVMConstAllOnes(LLVMTypeOf(in_range)), length_test, self->blocks[0]);
    } else {
        LLVMDeleteBasicBlock(range_test);
        LLVMDeleteBasicBlock(length_test);
    }
    VECTOR_FREE(arguments);
    return copy != NULL;
}

static unsigned version_function(loop *self, LLVMValueRef function) {
    if (has_attribute(function, "optsize") || has_attribute(function, "optnone") ||
        has_attribute(function, "cold") || !is_emitted(function))
        return 0;
    VECTOR(LLVMBasicBlockRef) headers = {0};
    EACH_BLOCK (block, function)
        if (headers.count < MAX_LOOPS && analyse(self, block))
            VECTOR_PUSH(headers, block);
    if (headers.count > 0)
        run_passes(self, function, prepare_passes);
    unsigned count = 0;
    VECTOR_EACH (header, headers)
        count += analyse(self, *header) && version_loop(self);
    VECTOR_FREE(headers);
    return count;
}

/* LICM would sink a copy's store out of the loop around it, past a volatile load that can fault.
 * So where there are such loads, this makes the stores volatile again, and returns them. */
static value_list pin_stores(const loop *self, LLVMValueRef function) {
    value_list stores = {0};
    EACH_BLOCK (block, function)
        EACH_INSTRUCTION (store, block)
            if (self->options->loads_fault && opcode_of(store) == LLVMStore &&
                is_guest_access(self, store) && !LLVMGetVolatile(store)) {
                LLVMSetVolatile(store, true);
                VECTOR_PUSH(stores, store);
            }
    return stores;
}

static void finish_function(const loop *self, LLVMValueRef function) {
    run_passes(self, function, finish_passes);
    bool is_kernel = LLVMCountBasicBlocks(function) <= MAX_KERNEL_BLOCKS;
    value_list pinned = pin_stores(self, function);
    if (is_kernel)
        run_passes(self, function, nest_passes);
    /* A linker runs LICM too. */
    VECTOR_EACH (store, pinned)
        LLVMSetVolatile(*store, !self->options->is_last);
    VECTOR_FREE(pinned);
    if (is_kernel)
        run_passes(self, function, "simplifycfg");
    if (self->options->is_last && self->options->folds_loads)
        unfence_loads(self, function);
}

unsigned version_loops(LLVMModuleRef module, const loop_options *options) {
    LLVMContextRef context = LLVMGetModuleContext(module);
    loop *self = ALLOCATE(loop, 1);
    self->options = options;
    self->layout = LLVMGetModuleDataLayout(module);
    self->index_type = LLVMIntPtrTypeInContext(context, self->layout);
    self->builder = LLVMCreateBuilderInContext(context);

    value_list changed = {0};
    unsigned total = 0;
    /* Backward, because the copies are added at the end. */
    for (LLVMValueRef function = LLVMGetLastFunction(module); function;
         function = LLVMGetPreviousFunction(function)) {
        unsigned count = version_function(self, function);
        if (count > 0)
            VECTOR_PUSH(changed, function);
        total += count;
    }
    if (total > 0) {
        LLVMPassBuilderOptionsRef pass_options = LLVMCreatePassBuilderOptions();
        LLVMCantFail(LLVMRunPasses(module, "always-inline", options->machine, pass_options));
        LLVMDisposePassBuilderOptions(pass_options);
    }
    VECTOR_EACH (function, changed)
        finish_function(self, *function);

    VECTOR_FREE(changed);
    LLVMDisposeBuilder(self->builder);
    free(self);
    return total;
}
