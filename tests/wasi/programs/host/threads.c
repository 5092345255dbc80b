/* wasi-threads, through the generated header of guest/threads.wat. */
#include "fixture.h"

#include "crew.h"
#include "metered_crew.h"

#include <stdatomic.h>

enum { SPINS, WAITS, READS, TRAPS, EXITS, COUNTS, SPAWNS_A_COUNTER, CHURNS };
enum { COUNTER_AT = 4, INITIALIZATIONS_AT = 12 };

static atomic_int notes;

void crew_env_note(ingot_instance *instance) {
    ++*(atomic_int *)ingot_user_data(instance);
}

void metered_crew_env_note(ingot_instance *instance) {
    crew_env_note(instance);
}

static guest start_crew(uint32_t max_threads) {
    ingot_wasi_options grants = usual_grants();
    grants.max_threads = max_threads;
    notes = 0;
    open_pipe(&grants);
    guest running = start_guest(&crew_module, &grants,
                                (ingot_options){.user_data = &notes, .max_memory = 2 << 16});
    close_pipe();
    return running;
}

static int32_t spawn(ingot_instance *instance, int32_t role) {
    int32_t id;
    CHECK(crew_spawn(instance, role, &id) == INGOT_OK);
    return id;
}

static int32_t load(ingot_instance *instance, int32_t address) {
    int32_t value;
    CHECK(crew_load(instance, address, &value) == INGOT_OK);
    return value;
}

static void share_memory(const char *name) {
    (void)name;
    guest running = start_crew(0);
    for (int i = 0; i < 4; i++) {
        int32_t id = spawn(running.instance, COUNTS);
        CHECK(id > 0 && spawn(running.instance, SPAWNS_A_COUNTER) > id);
    }
    CHECK(crew_await(running.instance, 12) == INGOT_OK);
    CHECK(load(running.instance, COUNTER_AT) == 8000 && notes == 8);
    CHECK(load(running.instance, INITIALIZATIONS_AT) == 1);
    end_guest(running);
}

static void share_descriptors(const char *name) {
    (void)name;
    guest running = start_crew(0);
    for (int i = 0; i < 4; i++)
        CHECK(spawn(running.instance, CHURNS) > 0);
    CHECK(crew_await(running.instance, 4) == INGOT_OK && holds("box/f", ""));
    end_guest(running);
}

/* Three threads that would never end, which is as many as the crew may have but for one. */
static guest start_stuck_crew(void) {
    guest running = start_crew(4);
    for (int32_t role = SPINS; role <= READS; role++)
        CHECK(spawn(running.instance, role) > 0);
    CHECK(crew_await(running.instance, 3) == INGOT_OK);
    return running;
}

static void expect_room_for_four(guest running) {
    for (int i = 0; i < 4; i++)
        CHECK(spawn(running.instance, WAITS) > 0);
    CHECK(spawn(running.instance, WAITS) < 0);
    end_guest(running);
}

static void one_ends_all(const char *name) {
    (void)name;
    for (int32_t ending = TRAPS; ending <= EXITS; ending++) {
        ingot_status expected = ending == TRAPS ? INGOT_TRAP_MEMORY_BOUNDS : INGOT_EXIT;
        for (int32_t own = SPINS; own <= TRAPS; own++) {
            guest running = start_stuck_crew();
            CHECK(expected == (own == TRAPS ? crew_play(running.instance, ending)
                                            : crew_spawn_and_play(running.instance, ending, own)));
            CHECK(ending == TRAPS || ingot_exit_code(running.instance) == 42);
            expect_room_for_four(running);
        }
    }
}

static void deadline_ends_all(const char *name) {
    (void)name;
    guest running = start_stuck_crew();
    CHECK(ingot_set_deadline(running.instance, 20 * MILLISECOND) == INGOT_OK);
    CHECK(crew_play(running.instance, WAITS) == INGOT_TRAP_INTERRUPTED);
    expect_room_for_four(running);
}

static void thread_limits(const char *name) {
    (void)name;
    guest running = start_stuck_crew();
    int32_t pages;
    CHECK(crew_grow(running.instance, 1, &pages) == INGOT_OK && pages == 1);
    CHECK(crew_grow(running.instance, 1, &pages) == INGOT_OK && pages == -1);
    const ingot_options options = {.wasi = running.wasi};
    ingot_instance *second;
    CHECK(ingot_instance_new(&crew_module, &options, &second, NULL) == INGOT_BAD_ARGUMENT);
    ingot_instance_free(running.instance);
    CHECK(ingot_instance_new(&crew_module, &options, &running.instance, NULL) == INGOT_OK);
    expect_room_for_four(running);
}

static void spawning_makes_no_fuel(const char *name) {
    (void)name;
    guest running = start_guest(&metered_crew_module, NULL, (ingot_options){.fuel = 1000000});
    int32_t id;
    CHECK(metered_crew_spawn(running.instance, WAITS, &id) == INGOT_OK && id > 0);
    CHECK(ingot_fuel(running.instance) < 900000);
    CHECK(metered_crew_spawn_and_play(running.instance, SPINS, WAITS) == INGOT_TRAP_OUT_OF_FUEL);
    end_guest(running);
}

const test thread_tests[] = {{"share_memory", share_memory},
                             {"share_descriptors", share_descriptors},
                             {"one_ends_all", one_ends_all},
                             {"deadline_ends_all", deadline_ends_all},
                             {"thread_limits", thread_limits},
                             {"spawning_makes_no_fuel", spawning_makes_no_fuel},
                             {0}};
