/* Runs a bundle through the public API, on any target. */
#include "player/machine.h"
#include "player/outcome.h"
#include "player/spectest.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum verdict { PASSED, FAILED, DID_NOT_FIT, VERDICT_COUNT } verdict;

typedef struct slot {
    ingot_image image;
    ingot_instance *instance;
    verdict health; /* unless PASSED, the verdict on every command that uses it */
} slot;

typedef struct player {
    const char *name;
    const uint8_t *images;
    slot *slots;
    ingot_options options;
    uint32_t line;
    reader registered;
    uint32_t registered_count;
    verdict imports_health;
} player;

static bool resolve(void *data, const ingot_item *wanted, ingot_import *definition) {
    player *self = data;
    if (strcmp(wanted->module, "spectest") == 0)
        return spectest_resolve(wanted->name, &self->options, definition);
    reader in = self->registered;
    for (uint32_t i = 0; i < self->registered_count; i++) {
        string name = take_string(&in);
        const slot *source = &self->slots[take_u32(&in)];
        if (name.size != wanted->module_size || memcmp(name.bytes, wanted->module, name.size) != 0)
            continue;
        uint32_t index;
        if (source->health != PASSED)
            self->imports_health = source->health;
        else if (ingot_module_find_export(ingot_image_module(&source->image), wanted->name,
                                          wanted->name_size, &index))
            definition->value = ingot_export_at(source->instance, index);
    }
    return definition->value.owner != NULL;
}

static verdict judge(const player *self, reader expected, const outcome *actual) {
    bool starved = machine_ran_out(actual->status);
    if (outcome_matches(expected, actual))
        return PASSED;
    if (starved)
        return DID_NOT_FIT;
    printf("%s:%lu: ", self->name, (unsigned long)self->line);
    outcome_print(expected, actual);
    return FAILED;
}

static verdict instantiate(player *self, slot *target, reader in) {
    const uint8_t *image = self->images + take_u32(&in);
    size_t size = take_u32(&in);
    self->registered_count = take_u32(&in);
    self->registered = in;
    for (uint32_t i = 0; i < self->registered_count; i++)
        take_string(&in), take_u32(&in);
    if (size == 0)
        return target->health = FAILED;

    static ingot_error error;
    static outcome actual = {.message = error.message};
    self->imports_health = PASSED;
    actual.status = machine_load(image, size, &target->image, &error);
    if (actual.status == INGOT_OK)
        actual.status = ingot_instance_new(ingot_image_module(&target->image), &self->options,
                                           &target->instance, &error);
    return target->health =
               self->imports_health == PASSED ? judge(self, in, &actual) : self->imports_health;
}

static verdict use_export(const player *self, slot *target, reader in) {
    if (target->health != PASSED)
        return target->health;
    outcome actual = {0};
    string name = take_string(&in);
    take_arguments(&in, actual.values);
    uint32_t index = UINT32_MAX;
    ingot_module_find_export(ingot_image_module(&target->image), name.bytes, name.size, &index);
    ingot_extern item = ingot_export_at(target->instance, index);
    ingot_extern_type type = {0};
    if (!ingot_extern_type_of(item, &type)) {
        actual.status = INGOT_BAD_ARGUMENT;
    } else if (type.kind == INGOT_KIND_GLOBAL) {
        actual.status = ingot_global_get(item, actual.values);
        type.value &= ~(ingot_type)INGOT_MUTABLE;
        type.signature = (ingot_signature){&type.value, 0, 1};
    } else {
        actual.status = ingot_call(item, actual.values, BUNDLE_MAX_VALUES);
    }
    actual.message = ingot_status_text(actual.status);
    actual.types = type.signature.types + type.signature.param_count;
    actual.count = type.signature.result_count;
    verdict result = judge(self, in, &actual);
    if (result == DID_NOT_FIT)
        target->health = result; /* its state is no longer what the script assumes */
    return result;
}

static void free_instance(slot *target) {
    ingot_instance_free(target->instance);
    target->instance = NULL;
}

static int play(const uint8_t *bundle) {
    reader in = {bundle};
    bool trace = take_u8(&in);
    player self = {.name = take_string(&in).bytes, .options = machine_options()};
    self.options.resolve = resolve;
    self.options.resolve_data = &self;
    uint32_t slot_count = take_u32(&in), size = take_u32(&in);
    const uint8_t *end = in.at + size;
    self.images = bundle + bundle_aligned((size_t)(end - bundle));
    self.slots = calloc(slot_count, sizeof(slot));
    if (!self.slots)
        return EXIT_FAILURE;

    unsigned long tally[VERDICT_COUNT] = {0};
    while (in.at < end) {
        bundle_command command = (bundle_command)take_u8(&in);
        self.line = take_u32(&in);
        bool counts = take_u8(&in);
        slot *target = &self.slots[take_u32(&in)];
        reader operands = {take_bytes(&in, take_u32(&in))};
        if (trace)
            printf(BUNDLE_TRACE "%lu\n", (unsigned long)self.line);
        if (command == COMMAND_FREE) {
            free_instance(target);
            continue;
        }
        verdict result = command == COMMAND_INSTANTIATE ? instantiate(&self, target, operands)
                                                        : use_export(&self, target, operands);
        tally[result] += counts || (result == FAILED && tally[FAILED] == 0);
    }
    for (uint32_t i = 0; i < slot_count; i++)
        free_instance(&self.slots[i]);
    spectest_free();
    for (uint32_t i = 0; i < slot_count; i++)
        machine_unload(&self.slots[i].image);
    free(self.slots);
    printf(BUNDLE_TALLY, tally[PASSED], tally[FAILED], tally[DID_NOT_FIT]);
    return tally[FAILED] ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* The path comes last: semihosting puts more than the program's name before it. */
int main(int count, char **words) {
    setvbuf(stdout, NULL, _IONBF, 0);
    FILE *file = count > 1 ? fopen(words[count - 1], "rb") : NULL;
    if (!file) {
        printf("usage: spec-player BUNDLE\n");
        return EXIT_FAILURE;
    }
    long length = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : 0;
    size_t size = length > 0 && fseek(file, 0, SEEK_SET) == 0 ? (size_t)length : 0;
    uint8_t *block = malloc(size + BUNDLE_IMAGE_ALIGNMENT);
    uint8_t *bundle = (uint8_t *)bundle_aligned((uintptr_t)block);
    bool complete = block && size && fread(bundle, 1, size, file) == size;
    fclose(file);
    int status = complete ? play(bundle) : EXIT_FAILURE;
    free(block);
    return status;
}
