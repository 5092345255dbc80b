/* An instance's storage: the caller's block, the caller's allocator, or the platform's.
 *
 * A block is two stacks that grow towards each other, memories from the low end and all else from
 * the high end. Only the top of the high one is ever given back. */
#include "core/instance.h"

enum { BLOCK_ALIGNMENT = 8 };

static size_t padded(size_t size) {
    return (size + BLOCK_ALIGNMENT - 1) & ~(size_t)(BLOCK_ALIGNMENT - 1);
}

static void *resize_in_block(ingot_storage *storage, uint8_t *block, size_t old_size,
                             size_t new_size, bool is_memory) {
    uint8_t *low = storage->low;
    uint8_t *high = storage->high;
    if (block == high)
        high += padded(old_size);
    else if (block && block + padded(old_size) == low)
        low = block;
    if (new_size > (size_t)(high - low))
        return NULL;

    uint8_t *moved = is_memory ? low : high - padded(new_size);
    storage->low = is_memory ? low + padded(new_size) : low;
    storage->high = is_memory ? high : moved;
    if (new_size && block && moved != block)
        memmove(moved, block, old_size);
    return moved;
}

void *ingot_resize(ingot_storage *storage, void *block, size_t old_size, size_t new_size,
                   bool is_memory) {
    if (!block && !new_size)
        return NULL;
    uint8_t *resized;
    if (storage->high)
        resized = resize_in_block(storage, block, old_size, new_size, is_memory);
    else if (storage->allocator.resize)
        resized = storage->allocator.resize(storage->allocator.data, block, old_size, new_size);
    else if (INGOT_HOSTED)
        return ingot_platform_resize(block, old_size, new_size);
    else
        resized = ingot_platform_resize(block, old_size, new_size);
    if (resized && new_size > old_size)
        memset(resized + old_size, 0, new_size - old_size);
    return resized;
}

void *ingot_attach(ingot_instance *instance, const void *key, const void *subkey, size_t size) {
    ingot_private *record = ingot_private_of(instance);
    size += sizeof(ingot_attachment);
    ingot_attachment *attachment = ingot_allocate(instance, size);
    if (!attachment)
        return NULL;
    *attachment = (ingot_attachment){record->attachments, {key, subkey}, size};
    record->attachments = attachment;
    record->free_extras = ingot_free_extras;
    return attachment + 1;
}

void *ingot_attached(const ingot_instance *instance, const void *key, const void *subkey) {
    ingot_attachment *attachment = ingot_private_of(instance)->attachments;
    for (; attachment; attachment = attachment->next)
        if (attachment->key[0] == key && attachment->key[1] == subkey)
            return attachment + 1;
    return NULL;
}

_Static_assert(sizeof(ingot_private) + INGOT_INSTANCE_ALIGNMENT + (size_t)4 * BLOCK_ALIGNMENT <=
                   INGOT_BLOCK_OVERHEAD,
               "the private record, and padding for the block's ends and two allocations");

static uint64_t add_scaled(uint64_t total, uint64_t count, unsigned log2) {
    const uint64_t most = UINT64_MAX / 4;
    return total > most || count > most >> log2 ? UINT64_MAX : total + (count << log2);
}

uint64_t ingot_module_block_size(const ingot_module *module) {
    const ingot_descriptor *descriptor = module->descriptor;
    uint64_t total = INGOT_BLOCK_OVERHEAD + descriptor->instance_size;
    for (uint32_t i = 0; i < descriptor->memory_count; i++) {
        const ingot_memory_info *info = ingot_memory_info_at(descriptor, i);
        if (info->flags & INGOT_SHARED)
            total = add_scaled(total + INGOT_BLOCK_OVERHEAD, info->minimum, info->page_size_log2);
        else if (!(info->flags & (INGOT_INDIRECT | INGOT_GUARDED)))
            total =
                add_scaled(total + (i ? BLOCK_ALIGNMENT : 0), info->minimum, info->page_size_log2);
        if (total == UINT64_MAX)
            return total;
    }
    for (uint32_t i = 0; i < descriptor->table_count && total != UINT64_MAX; i++) {
        const ingot_table_info *info = ingot_table_info_at(descriptor, i);
        if (ingot_owns_elements(info))
            total = add_scaled(total + (i ? BLOCK_ALIGNMENT : 0), info->minimum,
                               (unsigned)__builtin_ctz(sizeof(void *)));
    }
    return total;
}
