/* A unit: one LLVM module, in a context of its own, and the things that its functions refer to. */
#ifndef LOWER_UNIT_H
#define LOWER_UNIT_H

#include "analysis/plan.h"
#include "ir/attributes.h"
#include "ir/values.h"
#include "support/map.h"

#include <ingot/abi/builtins.h>
#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>

struct emitter;

/* The attribute of a function that must check the stack if it still makes calls once optimised. */
#define CHECKS_STACK "ingot-checks-stack"
/* The attribute of a function that a tail call may jump to. */
#define JUMPED_TO "ingot-jumped-to"
/* The attribute of a function that the host calls as C, and that has no context. */
#define HOST_SIDE "ingot-host-side"
/* The attribute of a function that backtraces show. Its value is the name. */
#define GUEST_NAME "ingot-name"
/* The attribute of a function or a call during which no heap object moves. */
#define NEVER_COLLECTS "ingot-never-collects"
/* The attribute of a call that seldom runs. The stack's reserve covers one into the runtime. */
#define SELDOM_RUNS "cold"
/* The attribute with which LLVM reports a function whose frame is over this many bytes. */
#define FRAME_LIMIT "warn-stack-size"

/* Accesses to different regions never overlap. */
typedef enum region {
    REGION_MEMORY,   /* guest memories */
    REGION_GLOBALS,  /* the values of globals */
    REGION_ELEMENTS, /* the contents of tables */
    REGION_RECORDS,  /* the rest of an instance, and arrays of ingot_value */
    REGION_HEAP,     /* garbage-collected objects */
    REGION_COUNT,
    REGION_FIXED = REGION_COUNT /* what never changes once instantiation has set it */
} region;

/* A function that is generated for the units that call it. */
typedef struct helper {
    LLVMValueRef function;
    void (*define)(struct emitter *e, uint32_t index);
    uint32_t index;
    const char *kind; /* of a deferred one, which is found by name since a pass may delete it */
} helper;

typedef struct unit {
    const plan *plan;
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef ir;
    LLVMBuilderRef aside; /* for phis, allocas and trap blocks, away from where `ir` is */
    LLVMTypeRef none, i1, i8, i16, i32, i64, f32, f64, v128, word, pointer;
    LLVMTypeRef reference; /* a pointer that the collector traces */
    LLVMValueRef regions[REGION_COUNT];
    LLVMValueRef likely, unlikely, nothing; /* metadata: branch weights, and the empty node */
    unsigned tbaa_kind, weights_kind, invariant_kind;
    unsigned fast_loop_count; /* once it is optimised */
    LLVMDIBuilderRef debug;   /* with -g, until the unit is lowered */
    LLVMMetadataRef module_file;
    map inlined_functions;  /* debug.c: by the address of their names */
    bool defines_wrappers;  /* trail.c: builtins are now called themselves */
    map functions;          /* by index */
    map prototypes;         /* by type index */
    VECTOR(helper) helpers; /* those still to be defined */
    VECTOR(helper) deferred;
    uint32_t partition;
} unit;

void unit_open(unit *u, const plan *p, uint32_t partition, LLVMTargetMachineRef machine);
void unit_close(unit *u);

/* A v128 is its image in memory, so on a big-endian target its lanes are byte-swapped. */
LLVMTypeRef llvm_type(const unit *u, ingot_type type);

/* The types that values have when they are passed and returned within the module. */
LLVMTypeRef passed_type(const unit *u, ingot_type type);
LLVMTypeRef result_type(const unit *u, wasm_signature signature, uint32_t index);
LLVMTypeRef prototype_of(unit *u, uint32_t type_index);

/* Adds a function with internal linkage and the attributes that all generated code has. */
LLVMValueRef add_function(unit *u, const char *name, LLVMTypeRef prototype);
/* Whether the value is such a function, and not one of the runtime or the host. */
bool is_generated(LLVMValueRef value);
/* Whether it has a body, and is not HOST_SIDE. */
bool is_guest_code(LLVMValueRef function);
/* The attribute, or NULL, for the context parameter of a function in the module's convention. */
LLVMAttributeRef context_attribute(const unit *u);
void make_hidden(LLVMValueRef global);

/* A function of the module, imports included. */
LLVMValueRef guest_function(unit *u, uint32_t index);

/* The helper NAME..kindINDEX, which `define` will fill in once the current function is done. */
LLVMValueRef helper_function(unit *u, const char *kind, uint32_t index, LLVMTypeRef prototype,
                             void (*define)(struct emitter *e, uint32_t index));

/* Likewise, but named after the guest function `index`: a relink shifts indices, and one in a name
 * would make the unit miss the cache. */
LLVMValueRef helper_of_function(unit *u, const char *kind, uint32_t index, LLVMTypeRef prototype,
                                void (*define)(struct emitter *e, uint32_t index));

/* The same for an operation of heap.h, which is only declared until the unit has been optimised. */
LLVMValueRef deferred_function(unit *u, const char *kind, uint32_t index, LLVMTypeRef prototype,
                               void (*define)(struct emitter *e, uint32_t index));
/* Makes helpers, to be inlined, of those that are still called. */
void resume_deferred(unit *u);

/* The address of NAME..kindINDEX, which the unit with the descriptor defines. */
LLVMValueRef module_constant(unit *u, const char *kind, uint32_t index);
LLVMValueRef descriptor_address(unit *u);
LLVMValueRef constant_offset(const unit *u, LLVMValueRef address, uint64_t offset);

/* The descriptor's record for a type. */
LLVMValueRef type_address(unit *u, uint32_t type_index);

/* A type as the descriptor spells it: with a position in place of a type index. */
ingot_type described_type(const plan *p, ingot_type type);

#endif
