/* Writes an instance's counters as a profile, little-endian on every target. */
#include <ingot/abi/state.h>
#include <ingot/profile.h>

typedef struct writer {
    ingot_profile_sink *sink;
    void *data;
    bool ok;
    size_t used;
    uint8_t buffer[64];
} writer;

static void flush(writer *out) {
    out->ok = out->ok && out->sink(out->data, out->buffer, out->used);
    out->used = 0;
}

static void put(writer *out, uint64_t value, size_t size) {
    if (out->used + size > sizeof out->buffer)
        flush(out);
    for (; size; size--, value >>= 8)
        out->buffer[out->used++] = (uint8_t)value;
}

ingot_status ingot_profile_write(const ingot_instance *instance, ingot_profile_sink *sink,
                                 void *data) {
    const ingot_descriptor *descriptor = instance->descriptor;
    if (!descriptor->counters_state)
        return INGOT_INCOMPATIBLE;
    const ingot_counted_info *functions =
        (const ingot_counted_info *)ingot_follow(&descriptor->counted);
    const uint64_t *counter = (const void *)((const char *)instance + descriptor->counters_state);
    writer out = {.sink = sink, .data = data, .ok = true};
    for (const char *letter = INGOT_PROFILE_MAGIC; *letter; letter++)
        put(&out, (uint8_t)*letter, 1);
    put(&out, INGOT_PROFILE_VERSION, sizeof(uint32_t));
    put(&out, descriptor->counted_count, sizeof(uint32_t));
    for (uint32_t i = 0; i < descriptor->counted_count; i++) {
        put(&out, functions[i].identity, sizeof(uint64_t));
        put(&out, functions[i].shape, sizeof(uint64_t));
        put(&out, functions[i].counter_count, sizeof(uint32_t));
        for (uint32_t j = 0; j < functions[i].counter_count; j++)
            put(&out, *counter++, sizeof(uint64_t));
    }
    flush(&out);
    return out.ok ? INGOT_OK : INGOT_SYSTEM_ERROR;
}
