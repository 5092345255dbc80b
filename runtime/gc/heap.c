/* Allocation, the write barrier, and the policy: when to collect, and how large each space is. */
#include "gc/gc.h"

enum {
    LEAST_NURSERY = INGOT_HOSTED ? 256 << 10 : 512,
    MOST_NURSERY = 64 << 20,
    /* Each of these is the divisor of a share. */
    NURSERY_OF_LIMIT = 8,
    LOG_OF_NURSERY = 8,
    LARGE_OF_WINDOW = 4, /* a larger object starts out old */
    BUSY_OF_WINDOW = 32, /* more work than this in one collection widens the window */
    IDLE_OF_WINDOW = 1024,
    FREE_OF_OLD = 32, /* with less free, the heap is exhausted: it would do little but collect */
    FULL_OF_STRESS = 4,
    POISON = 0xDC
};

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static size_t aligned(size_t size) {
    return size & ~(size_t)(INGOT_OBJECT_ALIGNMENT - 1);
}

static size_t sum(size_t a, size_t b) {
    return a + b < a ? SIZE_MAX : a + b;
}

static bool is_stressed(const ingot_gc_heap *heap) {
    return ingot_private_of(heap->owner)->stress_heap;
}

/* Spaces */

static bool replace_space(const ingot_gc_heap *heap, ingot_space *space, size_t capacity) {
    ingot_deallocate(heap->owner, space->start, space->capacity);
    space->start = ingot_allocate(heap->owner, capacity);
    space->capacity = space->start ? capacity : 0;
    return space->start != NULL;
}

static size_t with_log(size_t nursery_size) {
    return nursery_size + (nursery_size / LOG_OF_NURSERY);
}

static void free_nursery(const ingot_gc_heap *heap) {
    ingot_deallocate(heap->owner, heap->nursery.start, with_log(heap->nursery.capacity));
}

/* After a failure the heap still has the one that it had. */
static bool replace_nursery(ingot_gc_heap *heap, size_t capacity) {
    uint8_t *start = ingot_allocate(heap->owner, with_log(capacity));
    if (!start)
        return false;
    free_nursery(heap);
    heap->nursery = (ingot_space){start, 0, capacity};
    heap->window = capacity;
    heap->log = (ingot_write *)(start + capacity);
    heap->log_capacity = capacity / LOG_OF_NURSERY / sizeof(ingot_write);
    return true;
}

static size_t used_in(const ingot_gc_heap *heap) {
    return heap->old.used + heap->nursery.used;
}

static void measure_nurseries(ingot_gc_heap *first) {
    INGOT_EACH_HEAP (heap, first)
        heap->nursery.used = heap->owner->heap_top - (uintptr_t)heap->nursery.start;
}

/* Lets compiled code allocate as much as the old space could take in. */
static void open_nursery(const ingot_gc_heap *heap) {
    size_t allowed = smaller(heap->window, heap->old.capacity - heap->old.used);
    uintptr_t start = (uintptr_t)heap->nursery.start;
    heap->owner->heap_top = start + heap->nursery.used;
    heap->owner->heap_limit = is_stressed(heap) ? heap->owner->heap_top : start + allowed;
}

/* Heaps */

static void free_heap(ingot_gc_heap *heap) {
    for (ingot_slab *next = heap->slabs, *slab; (slab = next);) {
        next = slab->next;
        ingot_deallocate(heap->owner, slab, sizeof *slab);
    }
    replace_space(heap, &heap->spare, 0);
    replace_space(heap, &heap->old, 0);
    free_nursery(heap);
    ingot_deallocate(heap->owner, heap, sizeof *heap);
}

static void free_heaps(ingot_heap *first) {
    for (ingot_gc_heap *next = (ingot_gc_heap *)first, *heap; (heap = next);) {
        next = heap->next;
        free_heap(heap);
    }
}

static ingot_heap *merge_heaps(ingot_heap *heap, ingot_heap *other) {
    ingot_gc_heap *last = (ingot_gc_heap *)other;
    while (last->next)
        last = last->next;
    last->next = (ingot_gc_heap *)heap;
    return other;
}

static const ingot_collector collector = {free_heaps, merge_heaps, ingot_gc_to_host,
                                          ingot_gc_from_host, ingot_gc_release};

static size_t limit_for(const ingot_private *record) {
    if (record->max_heap)
        return record->max_heap;
    if (record->storage.high)
        return (size_t)(record->storage.high - record->storage.low) / 2;
    return INGOT_DEFAULT_HEAP;
}

static ingot_gc_heap *make_heap(ingot_instance *owner) {
    const ingot_private *record = ingot_private_of(owner);
    size_t limit = limit_for(record);
    ingot_gc_heap *heap = ingot_allocate(owner, sizeof *heap);
    if (!heap)
        return NULL;
    heap->base.collector = &collector;
    heap->owner = owner;
    heap->is_fixed = record->storage.high != NULL;
    heap->max_nursery = aligned(smaller(limit / NURSERY_OF_LIMIT, MOST_NURSERY));
    heap->max_old = aligned((limit - with_log(heap->max_nursery)) / 2);

    size_t nursery = smaller(heap->max_nursery, heap->is_fixed ? SIZE_MAX : LEAST_NURSERY);
    if (!replace_nursery(heap, nursery) ||
        !replace_space(heap, &heap->old, heap->is_fixed ? heap->max_old : 2 * nursery) ||
        (heap->is_fixed && !replace_space(heap, &heap->spare, heap->max_old))) {
        free_heap(heap);
        return NULL;
    }
    heap->threshold = heap->old.capacity;
    open_nursery(heap);
    ingot_group *group = ingot_group_of(owner);
    group->heap = merge_heaps(group->heap, &heap->base);
    return heap;
}

ingot_gc_heap *ingot_nearest_heap(const ingot_instance *instance) {
    ingot_gc_heap *first = ingot_first_heap(ingot_group_of(instance));
    INGOT_EACH_HEAP (heap, first)
        if (heap->owner == instance)
            return heap;
    return first;
}

/* Collection. `need` is the size of an object that the heap must then have room for. */

static bool wants_full_collection(const ingot_gc_heap *heap, size_t need) {
    return heap->log_overflowed || sum(heap->old.used, need) > heap->threshold ||
           sum(used_in(heap), need) > heap->old.capacity ||
           (is_stressed(heap) && heap->collections % FULL_OF_STRESS == 0);
}

/* Everything may survive, and the space must then serve until the next full collection. Pages that
 * are never reached cost nothing, so where there are pages it is generous. */
static bool prepare_spare(ingot_gc_heap *heap, size_t need) {
    size_t least = smaller(sum(used_in(heap), need), heap->max_old);
    size_t enough = smaller(sum(least, (least / 2) + (2 * heap->window)), heap->max_old);
    size_t ample = smaller(sum(enough, INGOT_HOSTED ? enough : 0), heap->max_old);
    size_t capacity = heap->spare.capacity;
    return heap->is_fixed || (capacity >= enough && capacity / 4 <= ample) ||
           replace_space(heap, &heap->spare, aligned(ample)) ||
           replace_space(heap, &heap->spare, least);
}

/* A collection is cheap if little survives, and more time between two lets more objects die. But a
 * narrow window stays in the cache. */
static void adapt_window(ingot_gc_heap *heap, size_t work) {
    size_t window = heap->window;
    if (work > window / BUSY_OF_WINDOW && !is_stressed(heap))
        window = smaller(2 * window, heap->max_nursery);
    else if (work < window / IDLE_OF_WINDOW && window / 2 >= LEAST_NURSERY)
        window = aligned(window / 2);
    if (window <= heap->nursery.capacity) {
        heap->window = window;
        return;
    }
    /* The spare space makes way, or two nurseries at once could exceed the limit. */
    replace_space(heap, &heap->spare, 0);
    replace_nursery(heap, window);
}

/* Under stress, a reference that the collection missed should not go on working. */
static void vacate(const ingot_gc_heap *heap, ingot_space *space) {
    if (is_stressed(heap) && space->used)
        memset(space->start, POISON, space->used);
    space->used = 0;
}

static size_t total_old(ingot_gc_heap *first) {
    size_t total = 0;
    INGOT_EACH_HEAP (heap, first)
        total += heap->old.used;
    return total;
}

static void flip(ingot_gc_heap *heap) {
    ingot_space from = heap->old;
    heap->old = heap->spare;
    heap->spare = from;
}

/* `asker` is the heap that has run out, if any. Returns false, with nothing moved, if there is no
 * memory to move it to. */
static bool collect(ingot_group *group, bool is_full, const ingot_gc_heap *asker, size_t need) {
    ingot_gc_heap *first = ingot_first_heap(group);
    if (is_full) {
        INGOT_EACH_HEAP (heap, first)
            if (!prepare_spare(heap, heap == asker ? need : 0))
                return false;
        INGOT_EACH_HEAP (heap, first)
            flip(heap);
    }
    /* The host's time to read the last exception is over, and its payload is not traced. */
    group->thrown = NULL;
    size_t before = total_old(first);
    size_t work = ingot_trace(group, is_full);
    size_t after = total_old(first);

    INGOT_EACH_HEAP (heap, first) {
        vacate(heap, &heap->nursery);
        vacate(heap, &heap->spare);
        heap->log_count = 0;
        heap->log_overflowed = false;
        heap->collections++;
        if (heap == asker && !is_full)
            adapt_window(heap, work + after - before);
        /* The next full collection comes once there is as much new as this one had to copy. */
        if (is_full)
            heap->threshold = sum(sum(heap->old.used + after, need), 2 * heap->window);
        open_nursery(heap);
    }
    return true;
}

static bool make_room(ingot_gc_heap *heap, size_t need) {
    ingot_group *group = ingot_group_of(heap->owner);
    bool is_full = false;
    INGOT_EACH_HEAP (each, ingot_first_heap(group))
        is_full |= wants_full_collection(each, each == heap ? need : 0);
    if (!collect(group, is_full, heap, need))
        return false;
    size_t room = heap->old.capacity - heap->old.used;
    return room >= need && (!is_full || room - need >= heap->old.capacity / FREE_OF_OLD);
}

ingot_status ingot_collect(ingot_instance *instance) {
    ingot_group *group = ingot_group_of(instance);
    if (!group->heap)
        return INGOT_OK;
    measure_nurseries(ingot_first_heap(group));
    return collect(group, true, NULL, 0) ? INGOT_OK : INGOT_OUT_OF_MEMORY;
}

size_t ingot_heap_size(const ingot_instance *instance) {
    ingot_gc_heap *heap = ingot_nearest_heap(instance);
    if (!heap || heap->owner != instance)
        return 0;
    measure_nurseries(heap);
    return used_in(heap);
}

/* The write barrier */

static void log_write(ingot_instance *instance, void *place, size_t count) {
    ingot_gc_heap *heap = ingot_nearest_heap(instance);
    if (count && heap->log_count) {
        ingot_write *last = &heap->log[heap->log_count - 1];
        size_t distance = ((uintptr_t)place - (uintptr_t)last->place) / sizeof(void *);
        if (last->count && distance <= last->count) {
            last->count = distance + count > last->count ? distance + count : last->count;
            return;
        }
    }
    if (heap->log_count == heap->log_capacity) {
        heap->log_overflowed = true;
        return;
    }
    heap->log[heap->log_count++] = (ingot_write){place, count};
    /* An overflow costs a full collection, so the next allocation makes a small one first. */
    if (heap->log_count > heap->log_capacity - (heap->log_capacity / 4))
        instance->heap_limit = instance->heap_top;
}

static void remember_object(ingot_instance *instance, ingot_word *object) {
    *object &= ~(uintptr_t)INGOT_WATCHED;
    log_write(instance, object, 0);
}

void ingot_remember_elements(ingot_instance *instance, ingot_array *array, void **first,
                             size_t count) {
    if (array->length <= INGOT_SHORT_ARRAY)
        remember_object(instance, (ingot_word *)array);
    else if (count)
        log_write(instance, (void *)first, count);
}

void ingot_rt_remember(ingot_instance *instance, ingot_object *object, void **place) {
    uintptr_t stored = (uintptr_t)*place;
    if (!ingot_is_long_array(object))
        remember_object(instance, (ingot_word *)object);
    else if (stored && !(stored & INGOT_REF_TAG_MASK) && !(*(ingot_word *)stored & INGOT_OLD))
        log_write(instance, (void *)place, 1);
}

/* Allocation */

static ingot_word *allocate_young(ingot_gc_heap *heap, size_t size) {
    ingot_instance *owner = heap->owner;
    if (owner->heap_limit - owner->heap_top < size && !make_room(heap, size))
        return NULL;
    ingot_word *object = (ingot_word *)owner->heap_top;
    heap->nursery.used += size;
    open_nursery(heap);
    *object = 0;
    return object;
}

/* The code that fills the object has no barrier, and may be interrupted. So it starts remembered,
 * and with no stray references. */
static ingot_word *allocate_old(ingot_gc_heap *heap, const ingot_type_info *type, size_t size) {
    if ((is_stressed(heap) || wants_full_collection(heap, size)) && !make_room(heap, size))
        return NULL;
    ingot_word *object = (ingot_word *)(heap->old.start + heap->old.used);
    heap->old.used += size;
    open_nursery(heap);
    if (type->has_refs) {
        memset(object, 0, size);
        log_write(heap->owner, object, 0);
    }
    *object = INGOT_OLD;
    return object;
}

void *ingot_rt_allocate(ingot_instance *instance, const ingot_type_info *type, uint32_t length) {
    ingot_gc_heap *heap = ingot_nearest_heap(instance);
    if (!heap || heap->owner != instance)
        heap = make_heap(instance);
    uint64_t size = ingot_object_size(type, length);
    if (!heap || size > heap->max_old)
        ingot_trap_on_trail(instance, INGOT_TRAP_HEAP_EXHAUSTED);

    measure_nurseries(ingot_first_heap(ingot_group_of(instance)));
    ingot_word *object = size <= heap->window / LARGE_OF_WINDOW
                             ? allocate_young(heap, (size_t)size)
                             : allocate_old(heap, type, (size_t)size);
    if (!object)
        ingot_trap_on_trail(instance, INGOT_TRAP_HEAP_EXHAUSTED);
    *object |= (uintptr_t)type;
    if (type->form == INGOT_ARRAY)
        ((ingot_array *)object)->length = length;
    return object;
}
