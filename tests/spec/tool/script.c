/* Turns a JSON script into a bundle. Names are resolved here, so the player sees only numbers. */
#include "support/files.h"
#include "tool/constants.h"
#include "tool/run.h"

#include <stdio.h>
#include <string.h>

typedef struct definition {
    text bytes;
    wasm_module module; /* empty if it is not valid */
    specializer copies;
    uint32_t line;
    size_t image_offset, image_size;
} definition;

typedef struct script {
    run *run;
    text folder; /* with its last slash */
    json_t *commands;
    definition *definitions;     /* by command, like the numbers of instances */
    json_t *modules, *instances; /* commands by name; the latest is under "" */
    json_t *registered;
    text superseded, output, images;
    bool anything_counts;
} script;

static bool is(const json_t *command, const char *type) {
    return strcmp(string_field(command, "type"), type) == 0;
}

static size_t number_field(const json_t *object, const char *key) {
    return (size_t)json_integer_value(json_object_get(object, key));
}

static void set_number(json_t *object, const char *key, size_t value) {
    json_object_set_new(object, key, json_integer((json_int_t)value));
}

static void define_name(json_t *names, const char *name, size_t index) {
    set_number(names, "", index);
    set_number(names, name, index);
}

static void count_pass(script *self) {
    self->run->tally->passed += !self->run->with_constants;
}

static bool is_superseded(const script *self) {
    text entry = {0};
    text_printf(&entry, "%s:%u ", text_string(&self->run->name), *self->run->line);
    /* An entry is FOLDER/FILE:LINE, so it matches the last two parts of the name. */
    const char *tail = entry.items + entry.count;
    for (int slashes = 0; tail > entry.items && (tail[-1] != '/' || ++slashes < 2);)
        tail--;
    bool listed = strstr(text_string(&self->superseded), tail) != NULL;
    text_free(&entry);
    return listed;
}

static void read_module(script *self, const json_t *command, definition *result) {
    text path = {0};
    text_printf(&path, "%s%s", text_string(&self->folder), string_field(command, "filename"));
    diagnostic error = {0};
    if (!file_read(path.items, SIZE_MAX, &result->bytes, &error)) {
        run_fail(self->run, "%s", error.message);
        text_free(&path);
        return;
    }
    bool valid = wasm_read(result->bytes.items, result->bytes.count, &result->module, &error);
    if (!is(command, "assert_malformed") && !is(command, "assert_invalid")) {
        result->copies.module = valid ? &result->module : NULL;
        result->line = *self->run->line;
        if (!valid)
            run_fail(self->run, "%s: %s", path.items, error.message);
    } else if (valid != is_superseded(self)) {
        run_fail(self->run, "%s is wrongly taken to be %s", path.items,
                 valid ? "valid" : "invalid");
    } else if (valid) {
        self->run->tally->superseded += !self->run->with_constants;
    } else {
        count_pass(self);
    }
    text_free(&path);
}

/* Reads the modules, and notes in each command the "target" that it names: a definition for one
 * that instantiates, and otherwise an instance. An instance that is used by name is "kept". */
static void resolve(script *self, size_t index, json_t *command) {
    json_t *action = json_object_get(command, "action");
    if (json_object_get(command, "filename")) {
        read_module(self, command, &self->definitions[index]);
        set_number(command, "target", index);
    }
    if (is(command, "module") || is(command, "module_definition"))
        define_name(self->modules, string_field(command, "name"), index);
    if (is(command, "module"))
        define_name(self->instances, string_field(command, "name"), index);
    if (is(command, "module_instance")) {
        set_number(command, "target", number_field(self->modules, string_field(command, "module")));
        define_name(self->instances, string_field(command, "instance"), index);
    }
    if (!action && !is(command, "register"))
        return;
    const char *name = action ? string_field(action, "module") : string_field(command, "name");
    size_t instance = number_field(self->instances, name);
    json_t *origin = json_array_get(self->commands, instance);
    set_number(command, "target", instance);
    if (*name || !action)
        set_number(origin, "kept", true);

    specializer *copies = &self->definitions[number_field(origin, "target")].copies;
    if (self->run->with_constants && copies->module &&
        (is(command, "assert_return") || is(command, "assert_trap")) &&
        specializer_add(copies, action))
        set_number(command, "specialized", true);
}

static void compile(script *self, definition *source) {
    text wasm = {0}, image = {0};
    diagnostic error = {0};
    *self->run->line = source->line;
    specializer_finish(&source->copies, &wasm);
    if (compile_cached(self->run->settings, &wasm, &image, &error)) {
        source->image_offset = self->images.count;
        source->image_size = image.count;
        text_append(&self->images, image.items, image.count);
        while (self->images.count % BUNDLE_IMAGE_ALIGNMENT)
            put_u8(&self->images, 0);
    } else {
        run_fail(self->run, "cannot compile: %s", error.message);
    }
    text_free(&wasm);
    text_free(&image);
}

static void put_command(script *self, bundle_command kind, bool counts, size_t instance,
                        text *operands) {
    put_u8(&self->output, kind);
    put_u32(&self->output, *self->run->line);
    put_u8(&self->output, counts);
    put_u32(&self->output, instance);
    put_u32(&self->output, operands->count);
    text_append(&self->output, text_string(operands), operands->count);
    text_free(operands);
    self->anything_counts |= counts;
}

static void put_outcome(script *self, text *out, const json_t *command) {
    const char *wording = string_field(command, "text");
    if (is(command, "assert_return")) {
        put_u8(out, OUTCOME_RETURN);
        if (!put_values(out, json_object_get(command, "expected")))
            run_fail(self->run, "a result has an unknown form");
    } else if (json_object_get(command, "text")) {
        put_u8(out, is(command, "assert_unlinkable") ? OUTCOME_UNLINKABLE : OUTCOME_TRAP);
        put_string(out, wording, strlen(wording));
    } else {
        put_u8(out, is(command, "assert_exception") ? OUTCOME_EXCEPTION : OUTCOME_SUCCESS);
    }
}

static void put_instantiation(script *self, size_t index, const json_t *command) {
    const definition *source = &self->definitions[number_field(command, "target")];
    text operands = {0};
    put_u32(&operands, source->image_offset);
    put_u32(&operands, source->image_size);
    put_u32(&operands, json_object_size(self->registered));
    const char *name;
    json_t *instance;
    json_object_foreach(self->registered, name, instance) {
        put_string(&operands, name, strlen(name));
        put_u32(&operands, (size_t)json_integer_value(instance));
    }
    put_outcome(self, &operands, command);
    /* A module that did not compile has been counted already. */
    bool counts = !self->run->with_constants && source->image_size;
    put_command(self, COMMAND_INSTANTIATE, counts, index, &operands);
}

static void put_action(script *self, const json_t *command, const json_t *action) {
    const json_t *field = json_object_get(action, "field");
    text operands = {0};
    put_string(&operands, json_string_value(field), json_string_length(field));
    if (!put_values(&operands, json_object_get(action, "args")))
        run_fail(self->run, "an argument has an unknown form");
    put_outcome(self, &operands, command);
    bool counts = !self->run->with_constants || number_field(command, "specialized");
    put_command(self, COMMAND_USE_EXPORT, counts, number_field(command, "target"), &operands);
}

static void put_commands(script *self) {
    size_t index, latest = SIZE_MAX;
    json_t *command;
    json_array_foreach(self->commands, index, command) {
        *self->run->line = (uint32_t)number_field(command, "line");
        const json_t *action = json_object_get(command, "action");
        if (action) {
            put_action(self, command, action);
        } else if (is(command, "register")) {
            set_number(self->registered, string_field(command, "as"),
                       number_field(command, "target"));
            count_pass(self);
        } else if (is(command, "module_definition")) {
            if (self->definitions[index].image_size)
                count_pass(self);
        } else if (is(command, "module") || is(command, "module_instance")) {
            if (latest != SIZE_MAX)
                put_command(self, COMMAND_FREE, false, latest, &(text){0});
            latest = number_field(command, "kept") ? SIZE_MAX : index;
            put_instantiation(self, index, command);
        } else if (is(command, "assert_unlinkable") || is(command, "assert_uninstantiable")) {
            put_instantiation(self, index, command);
        } else if (!is(command, "assert_malformed") && !is(command, "assert_invalid")) {
            run_fail(self->run, "unknown command %s", string_field(command, "type"));
        }
    }
}

static void translate(script *self, text *bundle) {
    size_t count = json_array_size(self->commands), index;
    self->definitions = ALLOCATE(definition, count + 1);
    json_t *command;
    bool wanted = !self->run->with_constants;
    json_array_foreach(self->commands, index, command) {
        *self->run->line = (uint32_t)number_field(command, "line");
        resolve(self, index, command);
        wanted |= number_field(command, "specialized") != 0;
    }
    for (size_t i = 0; i < count && wanted; i++)
        if (self->definitions[i].copies.module)
            compile(self, &self->definitions[i]);
    put_commands(self);

    put_u8(bundle, false);
    put_string(bundle, self->run->name.items, self->run->name.count);
    put_u32(bundle, count);
    put_u32(bundle, self->output.count);
    text_append(bundle, text_string(&self->output), self->output.count);
    while (bundle->count % BUNDLE_IMAGE_ALIGNMENT)
        put_u8(bundle, 0);
    text_append(bundle, text_string(&self->images), self->images.count);
    for (size_t i = 0; i < count; i++) {
        wasm_module_free(&self->definitions[i].module);
        text_free(&self->definitions[i].bytes);
    }
    free(self->definitions);
}

static void locate(script *self, const json_t *root) {
    const char *path = self->run->path, *slash = strrchr(path, '/');
    text_append(&self->folder, path, slash ? (size_t)(slash + 1 - path) : 0);
    const char *folder = text_string(&self->folder),
               *source = string_field(root, "source_filename");
    const char *file = strrchr(source, '/');
    text *name = &self->run->name;
    name->count = 0;
    if (*source == '/')
        text_printf(name, "%s", source);
    else
        text_printf(name, "%s%s", folder, file ? file + 1 : source);

    text list = {0};
    text_printf(&list, "%s../superseded.txt", folder);
    if (!file_read(list.items, SIZE_MAX, &self->superseded, &(diagnostic){0}))
        self->superseded.count = 0;
    text_free(&list);
}

bool script_to_bundle(run *self, text *bundle) {
    json_error_t error;
    json_t *root = json_load_file(self->path, JSON_ALLOW_NUL, &error);
    script state = {.run = self,
                    .commands = json_object_get(root, "commands"),
                    .modules = json_object(),
                    .instances = json_object(),
                    .registered = json_object()};
    if (state.commands) {
        locate(&state, root);
        translate(&state, bundle);
    } else {
        run_fail(self, "not a script: %s", error.text);
    }
    json_decref(root);
    json_decref(state.modules);
    json_decref(state.instances);
    json_decref(state.registered);
    text_free(&state.folder);
    text_free(&state.superseded);
    text_free(&state.output);
    text_free(&state.images);
    return state.anything_counts;
}
