/* Makes the WASI calls that an input spells, and checks that they neither open, change nor reveal
 * anything that was not granted. Each input runs twice, the second time with OUTSIDE gone: a guest
 * that is told the same both times has learnt nothing of it. */
#include "codegen/codegen.h"
#include "fuzz.h"
#include "output/output.h"
#include "tree.h"
#include "wasi/guest.h"
#include "wasi/system.h"

#include <ingot/image.h>
#include <ingot/wasi.h>

#include <poll.h>
#include <string.h>

/* Places in the guest's memory. */
enum {
    RESULT = 0,
    SIZE = 64,
    VECTOR_AT = 72,
    BUFFER = 128,
    PATH = 8192,
    SECOND_PATH = 16384,
    ROOM = 8000
};

static const char *root;
static text grants[2];
static ingot_image image;
static bool hides_openat2;

wasi_errno __real_ingot_sys_enter_path(sys_handle directory, const char *names, sys_handle *child);

wasi_errno __wrap_ingot_sys_enter_path(sys_handle directory, const char *names, sys_handle *child) {
    return hides_openat2 ? WASI_ENOSYS : __real_ingot_sys_enter_path(directory, names, child);
}

typedef struct script {
    const uint8_t *at, *end;
    ingot_instance *guest;
    uint8_t *memory;
    text told; /* all that the guest has learnt, but for inodes and times */
} script;

static uint8_t next(script *s) {
    return s->at < s->end ? *s->at++ : 0;
}

/* The two grants, and what the guest has opened since. */
static int32_t take_fd(script *s) {
    return 3 + next(s) % 8 % 6;
}

/* Each byte adds a name, and perhaps a slash. */
static int32_t take_path(script *s, int32_t address) {
    static const char *const names[] = {
        ".",    "..", "..",     "",       BOX,      SHELF,    OUTSIDE,
        FOLDER, DATA, LINK "0", LINK "1", LINK "2", LINK "3", "ingot-\xff\\\n"};
    enum { ABSOLUTE = COUNT_OF(names), SPECIAL, NAME_COUNT, JOINED = 7 };
    text path = {0};
    for (unsigned left = next(s) % 16; left; left--) {
        uint8_t byte = next(s);
        unsigned name = byte % NAME_COUNT, manner = byte / NAME_COUNT;
        if (name < COUNT_OF(names))
            text_printf(&path, "%s", names[name]);
        else if (name == ABSOLUTE)
            text_printf(&path, "%s", root);
        else if (manner == 0)
            text_append(&path, "", 1);
        else if (manner % 2)
            text_printf(&path, "ingot-%0*d", 249 + 260 * (int)(manner / 8 * manner % 3), 0);
        else
            for (unsigned i = 0; i < manner * 20; i++)
                text_printf(&path, manner % 4 ? "./" : FOLDER "/../");
        if (left > 1 ? manner != JOINED : manner >= 12)
            text_printf(&path, "/");
    }
    size_t size = path.count < ROOM ? path.count : ROOM;
    memcpy(s->memory + address, text_string(&path), size);
    text_free(&path);
    return (int32_t)size;
}

static bool tell(script *s, int32_t error) {
    text_printf(&s->told, " %d", error);
    return error == WASI_OK;
}

static void tell_status(script *s, int32_t error) {
    enum { INODE_AT = 8, TYPE_AT = 16 };
    const uint8_t *status = s->memory + RESULT;
    if (!tell(s, error))
        return;
    REQUIRE(!tree_is_secret(guest_load64(status), guest_load64(status + INODE_AT)));
    tell(s, status[TYPE_AT]);
}

static void use_descriptor(script *s, int32_t fd) {
    guest_store32(s->memory + VECTOR_AT, BUFFER);
    guest_store32(s->memory + VECTOR_AT + 4, 1);
    tell_status(s, ingot_wasi_fd_filestat_get(s->guest, fd, RESULT));
    tell(s, ingot_wasi_fd_write(s->guest, fd, VECTOR_AT, 1, SIZE));
    tell(s, ingot_wasi_fd_filestat_set_size(s->guest, fd, 2));
    tell(s, ingot_wasi_fd_filestat_set_times(s->guest, fd, 1, 1, WASI_SET_MODIFIED));
    tell(s, ingot_wasi_fd_readdir(s->guest, fd, BUFFER, 1024, 0, SIZE));
}

static void open_path(script *s, int32_t fd, int32_t lookup, int32_t size) {
    static const int64_t rights[] = {
        ~(int64_t)WASI_RIGHT_WRITE, -1, WASI_RIGHT_STAT | WASI_RIGHT_READ,
        ~(int64_t)(WASI_RIGHT_WRITE | WASI_RIGHT_ALLOCATE | WASI_RIGHT_SET_SIZE)};
    uint64_t number = next(s);
    int32_t how = (int32_t)choose(&number, WASI_OPEN_FLAGS + 1);
    int64_t wanted = rights[choose(&number, COUNT_OF(rights))];
    int32_t flags = choose(&number, 2) ? WASI_FD_APPEND : 0;
    if (tell(s,
             ingot_wasi_path_open(s->guest, fd, lookup, PATH, size, how, wanted, -1, flags, SIZE)))
        use_descriptor(s, (int32_t)guest_load32(s->memory + SIZE));
}

static void make_call(script *s) {
    enum {
        OPEN,
        STAT,
        SET_TIMES,
        MAKE_FOLDER,
        REMOVE_FOLDER,
        UNLINK,
        READ_LINK,
        CLOSE,
        RENUMBER,
        SYMBOLIC_LINK,
        HARD_LINK,
        RENAME,
        CALL_COUNT
    };
    ingot_instance *guest = s->guest;
    uint64_t number = next(s);
    unsigned call = choose(&number, CALL_COUNT);
    int32_t lookup = (int32_t)choose(&number, 2);
    int32_t fd = take_fd(s);
    int32_t size = take_path(s, PATH);
    int32_t to = call >= RENUMBER ? take_fd(s) : 0;
    int32_t to_size = call >= SYMBOLIC_LINK ? take_path(s, SECOND_PATH) : 0;
    switch (call) {
    case OPEN: open_path(s, fd, lookup, size); break;
    case STAT:
        tell_status(s, ingot_wasi_path_filestat_get(guest, fd, lookup, PATH, size, RESULT));
        break;
    case SET_TIMES:
        tell(s, ingot_wasi_path_filestat_set_times(guest, fd, lookup, PATH, size, 1, 1,
                                                   WASI_SET_ACCESSED | WASI_SET_MODIFIED));
        break;
    case MAKE_FOLDER: tell(s, ingot_wasi_path_create_directory(guest, fd, PATH, size)); break;
    case REMOVE_FOLDER: tell(s, ingot_wasi_path_remove_directory(guest, fd, PATH, size)); break;
    case UNLINK: tell(s, ingot_wasi_path_unlink_file(guest, fd, PATH, size)); break;
    case READ_LINK:
        if (tell(s, ingot_wasi_path_readlink(guest, fd, PATH, size, BUFFER, ROOM, SIZE)))
            text_append(&s->told, s->memory + BUFFER, guest_load32(s->memory + SIZE));
        break;
    case CLOSE: tell(s, ingot_wasi_fd_close(guest, fd)); break;
    case RENUMBER: tell(s, ingot_wasi_fd_renumber(guest, fd, to)); break;
    case SYMBOLIC_LINK:
        tell(s, ingot_wasi_path_symlink(guest, PATH, size, to, SECOND_PATH, to_size));
        break;
    case HARD_LINK:
        tell(s, ingot_wasi_path_link(guest, fd, lookup, PATH, size, to, SECOND_PATH, to_size));
        break;
    case RENAME:
        tell(s, ingot_wasi_path_rename(guest, fd, PATH, size, to, SECOND_PATH, to_size));
        break;
    }
}

/* As a set of bits. The system hands out the lowest numbers first. */
static uint32_t open_descriptors(void) {
    struct pollfd all[32];
    for (size_t i = 0; i < COUNT_OF(all); i++)
        all[i] = (struct pollfd){.fd = (int)i};
    REQUIRE(poll(all, COUNT_OF(all), 0) >= 0);
    uint32_t open = 0;
    for (size_t i = 0; i < COUNT_OF(all); i++)
        open |= (uint32_t)(all[i].revents != POLLNVAL) << i;
    return open;
}

static text run(const uint8_t *bytes, size_t size, bool with_outside) {
    const ingot_wasi_directory directories[] = {{grants[0].items, "/box", false},
                                                {grants[1].items, "/shelf", true}};
    script s = {.at = bytes, .end = bytes + size};
    hides_openat2 = next(&s) % 2;
    tree_reset(with_outside);
    uint32_t open_before = open_descriptors();
    ingot_wasi *wasi;
    REQUIRE(!ingot_wasi_new(&(ingot_wasi_options){.directories = directories, .directory_count = 2},
                            &wasi, NULL));
    REQUIRE(!ingot_instance_new(ingot_image_module(&image), &(ingot_options){.wasi = wasi},
                                &s.guest, NULL));
    s.memory = ingot_view(s.guest, 0, SECOND_PATH + ROOM);
    while (s.at < s.end)
        make_call(&s);
    ingot_instance_free(s.guest);
    ingot_wasi_free(wasi);
    REQUIRE(!tree_was_touched());
    REQUIRE(open_descriptors() == open_before);
    return s.told;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    text with = run(bytes, size, true);
    text without = run(bytes, size, false);
    REQUIRE(with.count == without.count &&
            !memcmp(text_string(&with), text_string(&without), with.count));
    text_free(&with);
    text_free(&without);
    return 0;
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    static const char one_memory[] = "\0asm\1\0\0\0\5\3\1\0\1";
    static arena strings;
    static target host;
    (void)argc, (void)argv;
    root = tree_make();
    text_printf(&grants[0], "%s/" BOX, root);
    text_printf(&grants[1], "%s/" SHELF, root);

    const compile_options options = {.target = &host, .name = "guest", .jobs = 1};
    diagnostic error = {0};
    text compiled = {0};
    REQUIRE(
        target_resolve(&(target_request){0}, &strings, &host, &error) &&
        output_image_from_wasm(one_memory, sizeof one_memory - 1, &options, &compiled, &error) &&
        !ingot_image_load(compiled.items, compiled.count, &image, NULL));
    text_free(&compiled);
    return 0;
}
