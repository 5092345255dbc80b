/* Two tasks, each with a stack and an instance of its own, preempt one another inside the guest.
 * Nothing comes from a heap. */
#include "crc.h"
#include "scheduler.h"

#include <stdio.h>
#include <string.h>

enum { STACK_SIZE = 2048, PREEMPTIONS = 20 };

/* The part of a task's stack that the guest must leave alone: room for the runtime, the import,
 * and the registers that a task switch saves. */
enum { HOST_STACK = 640 };

typedef struct task {
    const char *message;
    uint32_t crc; /* what the message's should be */
    const char *failure;
    unsigned long bytes;
    _Alignas(crc_module_block_alignment) char block[crc_module_block_size];
    _Alignas(8) char stack[STACK_SIZE];
} task;

void crc_env_count_bytes(ingot_instance *instance, int32_t arg0) {
    task *self = ingot_user_data(instance);
    self->bytes += (uint32_t)arg0;
}

static const char *work(const task *self, ingot_instance *crc) {
    int32_t buffer, size = (int32_t)strlen(self->message), result;
    void *view = crc_buffer(crc, &buffer) == INGOT_OK
                     ? ingot_view(crc, (uint32_t)buffer, (uint32_t)size)
                     : NULL;
    if (!view)
        return "the guest has no buffer";
    memcpy(view, self->message, (size_t)size);

    for (unsigned preemptions = 0; preemptions < PREEMPTIONS;) {
        unsigned before = task_switches();
        if (crc_checksum(crc, buffer, size, &result) != INGOT_OK || (uint32_t)result != self->crc)
            return "wrong checksum";
        preemptions += task_switches() != before;

        /* A guest that misbehaves harms neither its task nor the other. */
        if (crc_checksum(crc, buffer, INT32_MAX, &result) != INGOT_TRAP_MEMORY_BOUNDS)
            return "the guest read past its memory";
        if (crc_nest(crc, 100000, &result) != INGOT_TRAP_STACK_EXHAUSTED)
            return "the guest ran past its stack";
    }
    return NULL;
}

static void run(void *argument) {
    task *self = argument;
    const ingot_options options = {.user_data = self,
                                   .block = self->block,
                                   .block_size = sizeof self->block,
                                   .stack = self->stack,
                                   .stack_size = sizeof self->stack,
                                   .host_stack = HOST_STACK};
    ingot_instance *crc;
    ingot_status status = ingot_instance_new(&crc_module, &options, &crc, NULL);
    self->failure = status == INGOT_OK ? work(self, crc) : ingot_status_text(status);
    ingot_instance_free(crc);
}

static int report(const task *self) {
    unsigned unused = 0;
    while (unused < STACK_SIZE && self->stack[unused] == 0)
        unused++;
    const char *failure = unused < sizeof(void *) ? "the stack overflowed" : self->failure;
    printf("\"%s\": %s; %lu bytes checked, %u of stack to spare\n", self->message,
           failure ? failure : "ok", self->bytes, unused);
    return failure != NULL;
}

int main(void) {
    static task first, second;
    first.message = "123456789";
    first.crc = 0xCBF43926;
    second.message = "The quick brown fox jumps over the lazy dog";
    second.crc = 0x414FA339;
    task_add(run, &first, first.stack, sizeof first.stack);
    task_add(run, &second, second.stack, sizeof second.stack);
    tasks_run();
    return report(&first) | report(&second);
}
