/* Walks a guest's frames by the tables of abi/frames.h. Only a host that asks links this.
 *
 * The walk reads nothing but return addresses, at places that constant tables give, and a guest
 * cannot write to those. Even so, each read is kept within the innermost call into the group. */
#include "core/frames.h"

#include <ingot/backtrace.h>

/* No call instruction is shorter, and Thumb sets the low bit of a return address. */
enum { INTO_CALL = 2 };

/* The row for an address, whose site it fills; or NULL if that is not the module's code. */
static const ingot_frame_row *find_row(const ingot_descriptor *descriptor, uintptr_t address,
                                       ingot_site *site) {
    uint32_t position = 0;
    const ingot_frame_table *table;
    for (uint32_t i = 0; (table = ingot_frame_table_at(descriptor, i)); i++) {
        uintptr_t offset = address - (uintptr_t)INGOT_AT(const char, table->code);
        if (offset >= table->code_size) {
            position += table->code_size;
            continue;
        }
        *site = (ingot_site){INGOT_AT(const char, descriptor->name), address,
                             position + (uint32_t)offset, (uint32_t)offset,
                             (const uint8_t *)ingot_follow(&table->map)};
        const ingot_frame_row *row = (const ingot_frame_row *)(table + 1);
        for (uint32_t count = table->row_count; count > 1; count -= count / 2)
            if (row[count / 2].start <= offset)
                row += count / 2;
        return row;
    }
    return NULL;
}

static uintptr_t without_signature(uintptr_t return_address) {
#ifdef __aarch64__
    /* xpaclri, which is a no-op on a CPU that signs nothing. */
    register uintptr_t link __asm__("x30") = return_address;
    __asm__("hint #7" : "+r"(link));
    return link;
#else
    return return_address;
#endif
}

/* Moves to the caller's frame. Only the innermost may have no size, or leave its return address in
 * the register; so every walk ends. */
static bool step_out(ingot_trail *at, const ingot_frame_row *row, bool is_innermost,
                     uintptr_t end) {
    const uintptr_t word = sizeof(uintptr_t);
    uintptr_t caller_sp = at->sp + (row->size * word);
    uintptr_t slot = caller_sp + ((uintptr_t)(intptr_t)row->return_slot * word);
    bool is_saved = !(row->flags & INGOT_ROW_IN_REGISTER);
    if (row->flags & INGOT_ROW_UNKNOWN || !(is_innermost || (is_saved && row->size)) ||
        (is_saved && (slot < at->sp || slot >= end)))
        return false;
    at->pc = without_signature(is_saved ? *(const uintptr_t *)slot : at->link) - INTO_CALL;
    at->sp = caller_sp;
    return true;
}

/* Returns whether it came to the end: a return address that is the runtime's. */
static bool walk(const ingot_descriptor *descriptor, ingot_trail at, uintptr_t end,
                 ingot_backtrace *out) {
    for (bool is_innermost = true;; is_innermost = false) {
        ingot_site site;
        const ingot_frame_row *row = find_row(descriptor, at.pc, &site);
        if (!row)
            return true;
        if (!(row->flags & INGOT_ROW_GENERATED)) {
            if (out->count == out->capacity)
                return false;
            out->sites[out->count++] = site;
        }
        if (!step_out(&at, row, is_innermost, end))
            return false;
    }
}

static void record(ingot_instance *instance, ingot_status status) {
    ingot_trail *trail = ingot_trail_of(instance);
    ingot_backtrace *out = trail->backtrace;
    const ingot_activation *call = ingot_group_of(instance)->activation;
    /* A failure that ended an inner call goes on in the frames that made it. */
    bool goes_on = status == INGOT_OK && instance->pending == out->status && out->outer &&
                   out->outer <= (uintptr_t)call;
    if (!goes_on) {
        out->count = 0;
        out->is_cut_short = false;
    }
    out->status = status == INGOT_OK ? instance->pending : status;
    out->outer = (uintptr_t)call->outer;
    if (trail->sp && !out->is_cut_short)
        out->is_cut_short = !walk(instance->descriptor, *trail, (uintptr_t)call, out);
    trail->sp = 0;
}

ingot_status ingot_record_backtraces(ingot_instance *instance, ingot_backtrace *backtrace) {
    if (!(instance->descriptor->flags & INGOT_TRACEABLE))
        return INGOT_INCOMPATIBLE;
    *ingot_trail_of(instance) =
        (ingot_trail){.record = backtrace ? record : NULL, .backtrace = backtrace};
    return INGOT_OK;
}
