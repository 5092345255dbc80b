/* Looks for each import where the options say, and binds those that are host functions. */
#include "core/imports.h"

static bool is_named(const char *text, const char *name, size_t size) {
    return text && strlen(text) == size && memcmp(text, name, size) == 0;
}

static bool find_listed(const ingot_options *options, const ingot_item *wanted,
                        ingot_export_finder *find_export, ingot_import *found) {
    for (size_t i = 0; i < options->import_count; i++) {
        *found = options->imports[i];
        if (!is_named(found->module, wanted->module, wanted->module_size))
            continue;
        if (found->instance)
            found->value = find_export(found->instance, wanted->name, wanted->name_size);
        if (found->instance ? found->value.owner != NULL
                            : is_named(found->name, wanted->name, wanted->name_size))
            return true;
    }
    return false;
}

static bool ask(ingot_resolver resolve, void *data, const ingot_item *wanted, ingot_import *found) {
    *found = (ingot_import){0};
    return resolve && resolve(data, wanted, found);
}

ingot_extern ingot_resolve_import(ingot_instance *instance, uint32_t index,
                                  ingot_export_finder *find_export) {
    const ingot_descriptor *descriptor = instance->descriptor;
    const ingot_private *record = ingot_private_of(instance);
    const ingot_options *options = record->setup->options;
    ingot_extension *extension = record->extension;
    ingot_item wanted;
    ingot_import found;
    ingot_module_import(record->module, index, &wanted);
    bool is_found = find_listed(options, &wanted, find_export, &found) ||
                    ask(options->resolve, options->resolve_data, &wanted, &found) ||
                    (extension && ask(extension->resolve, extension, &wanted, &found));
    if (!is_found || !(found.native || found.callback || found.value.owner))
        ingot_refuse(instance, INGOT_UNLINKABLE, INGOT_CAUSE_UNKNOWN_IMPORT, index);
    if (found.value.owner)
        return found.value;

    if (wanted.type.kind != INGOT_KIND_FUNCTION ||
        !ingot_same_signature(&wanted.type.signature, &found.signature))
        ingot_refuse(instance, INGOT_UNLINKABLE, INGOT_CAUSE_IMPORT_TYPE, index);
    uint32_t function = ingot_import_info_at(descriptor, index)->index;
    ingot_binding *binding =
        ingot_state(instance, ingot_function_info_at(descriptor, function)->binding_state);
    binding->native = found.native;
    binding->callback = (ingot_code)found.callback;
    binding->data = found.data;
    return found.value;
}

/* Any export of an instance is as unwelcome as another. */
static ingot_extern assume_export(ingot_instance *instance, const char *name, size_t size) {
    (void)name, (void)size;
    return (ingot_extern){.owner = instance};
}

void ingot_bind_imports_alone(ingot_instance *instance) {
    const ingot_descriptor *descriptor = instance->descriptor;
    if (!ingot_private_of(instance)->setup)
        return; /* a reset */
    /* If all imports are functions, they are the first of `functions`. */
    for (uint32_t i = 0; i < descriptor->import_count; i++)
        if (ingot_resolve_import(instance, i, assume_export).owner ||
            ingot_type_at(descriptor, ingot_function_info_at(descriptor, i)->type)->has_refs)
            ingot_refuse(instance, INGOT_INCOMPATIBLE, INGOT_CAUSE_NOT_ALONE, i);
}
