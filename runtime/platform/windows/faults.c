/* Turns a guest's access to a guard page into a trap. A vectored handler sees the fault before any
 * frame is searched, so guest code needs no unwind tables, and other handlers keep their turn. */
#include "platform/platform.h"

#include <windows.h>

/* What a callee finds above its stack pointer: a return address, and room to spill four arguments.
 */
enum { CALL_AREA_SIZE = 8 + 32, STACK_ALIGNMENT = 16 };

static LONG CALLBACK on_exception(EXCEPTION_POINTERS *exception) {
    const EXCEPTION_RECORD *record = exception->ExceptionRecord;
    CONTEXT *thread = exception->ContextRecord;
    if (record->ExceptionCode != EXCEPTION_ACCESS_VIOLATION)
        return EXCEPTION_CONTINUE_SEARCH;
    ingot_instance *owner =
        ingot_fault_owner(thread->Rip, thread->Rsp, 0, record->ExceptionInformation[1]);
    if (!owner)
        return EXCEPTION_CONTINUE_SEARCH;
    thread->Rsp = (thread->Rsp / STACK_ALIGNMENT * STACK_ALIGNMENT) - CALL_AREA_SIZE;
    thread->Rcx = (uintptr_t)owner;
    thread->Rip = (uintptr_t)ingot_fault_trap;
    return EXCEPTION_CONTINUE_EXECUTION;
}

static BOOL CALLBACK install(INIT_ONCE *once, void *parameter, void **context) {
    (void)once, (void)parameter, (void)context;
    return AddVectoredExceptionHandler(TRUE, on_exception) != NULL;
}

bool ingot_platform_catch_faults(void) {
    static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
    return InitOnceExecuteOnce(&once, install, NULL, NULL);
}
