#include "input.h"

#include "report.h"
#include "support/files.h"
#include "wasm/limit.h"

#include <ingot/abi/image.h>

#include <string.h>

const char *input_operand(int argc, char **argv, int first) {
    if (first == argc)
        report_usage("no input file");
    if (first + 1 < argc)
        report_usage("one input file at a time: %s follows %s", argv[first + 1], argv[first]);
    return argv[first];
}

bool input_read(input *file, const char *path, diagnostic *error) {
    file->path = path;
    return file_read(path, WASM_MAX_MODULE_SIZE, &file->bytes, error);
}

bool input_validate(input *file, diagnostic *error) {
    if (strncmp(file->bytes.items, INGOT_IMAGE_MAGIC, strlen(INGOT_IMAGE_MAGIC)) == 0)
        return fail(error,
                    "%s: this is a compiled image and not WebAssembly; `ingot run` loads one "
                    "only from a name that ends in .aot",
                    file->path);
    return wasm_read(file->bytes.items, file->bytes.count, &file->module, error) ||
           fail_within(error, "%s", file->path);
}

bool input_add_profile(profile *merged, const char *path, diagnostic *error) {
    text bytes = {0};
    bool added = file_read(path, WASM_MAX_MODULE_SIZE, &bytes, error) &&
                 (profile_add(merged, text_string(&bytes), bytes.count, error) ||
                  fail_within(error, "%s", path));
    text_free(&bytes);
    return added;
}

void input_free(input *file) {
    wasm_module_free(&file->module);
    text_free(&file->bytes);
}
