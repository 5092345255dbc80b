/* Allocates in the guest, copies a buffer in, and reads the result back.
 *
 * A guest's pointer is an offset into its own memory, and the guest is not trusted to give a good
 * one. A view checks it, and is valid until the guest next runs. */
#include "base64.h"

#include <stdio.h>
#include <string.h>

static bool print_encoded(ingot_instance *guest, const void *data, int32_t size) {
    int32_t input;
    if (base64_malloc(guest, size, &input) != INGOT_OK || input == 0)
        return false;
    void *view = ingot_view(guest, (uint32_t)input, (uint32_t)size);
    if (!view)
        return false;
    memcpy(view, data, (size_t)size);

    int32_t output;
    if (base64_encode(guest, input, size, &output) != INGOT_OK || output == 0)
        return false;
    const char *text = ingot_view_string(guest, (uint32_t)output, NULL);
    if (!text)
        return false;
    puts(text);

    return base64_free(guest, input) == INGOT_OK && base64_free(guest, output) == INGOT_OK;
}

int main(void) {
    ingot_instance *guest;
    ingot_error error;
    if (ingot_instance_new(&base64_module, NULL, &guest, &error) != INGOT_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    static const char message[] = "Hello, sandbox";
    bool encoded = print_encoded(guest, message, sizeof message - 1);
    ingot_instance_free(guest);
    return encoded ? 0 : 1;
}
