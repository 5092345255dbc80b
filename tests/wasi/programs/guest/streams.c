/* The process, standard streams, sockets and waiting. */
#include "check.h"

#include <stdlib.h>
#include <unistd.h>

#define MILLISECOND UINT64_C(1000000)

static uint8_t large[1 << 20];

TEST(process) {
    __wasi_size_t count, size;
    uint8_t *pointers[3], bytes[32];
    OK(__wasi_args_sizes_get(&count, &size));
    CHECK(count == 3 && size == sizeof "guest\0\0two words");
    OK(__wasi_args_get(pointers, bytes));
    CHECK(!*pointers[1] && strcmp((char *)pointers[2], "two words") == 0);
    const char *value = getenv("KEY");
    CHECK(value && strcmp(value, "a=b") == 0 && !getenv("PATH"));

    for (__wasi_clockid_t clock = 0; clock < 4; clock++) {
        __wasi_timestamp_t tick, first = now(clock);
        OK(__wasi_clock_res_get(clock, &tick));
        CHECK(tick > 0 && now(clock) >= first);
    }
    CHECK(now(__WASI_CLOCKID_REALTIME) > UINT64_C(1700000000) * 1000 * MILLISECOND);
    FAILS(__wasi_clock_time_get(4, 0, &(__wasi_timestamp_t){0}), INVAL);
    OK(__wasi_random_get(large, 100000));
    CHECK(memcmp(large + 99984, large + 100000, 16) != 0 && memcmp(large, large + 256, 16) != 0);
    OK(__wasi_sched_yield());
}

TEST(exits) {
    __wasi_proc_exit(77);
}

TEST(nothing_granted) {
    __wasi_size_t count, size;
    OK(__wasi_args_sizes_get(&count, &size));
    EQUAL(count, 0);
    OK(__wasi_environ_sizes_get(&count, &size));
    EQUAL(count, 0);
    CHECK(reads(0, "") && !isatty(1));
    OK(try_write(1, "this must not be seen\n"));
    FAILS(try_write(0, "x"), BADF);
    FAILS(__wasi_fd_tell(1, &(__wasi_filesize_t){0}), SPIPE);
    FAILS(try_open(0, "file", 0, READING), NOTDIR);
    FAILS(try_open(3, "file", 0, READING), BADF);
    CHECK(!fopen("file", "r"));
    (void)__wasi_fd_close(1);
}

TEST(shouts) {
    for (int c = getchar(); c != EOF; c = getchar())
        putchar(c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c);
    OK(fflush(stdout));
    FAILS(try_write(2, "the host refuses this"), IO);
}

/* The output is a file that the host has written to, and has open for reading and writing. */
TEST(output_to_file) {
    OK(try_write(1, "guest"));
    FAILS(try_read(1), BADF);
    FAILS(__wasi_fd_filestat_set_size(1, 0), NOTCAPABLE);
    FAILS(__wasi_fd_fdstat_set_flags(1, __WASI_FDFLAGS_APPEND), NOTCAPABLE);
    OK(__wasi_fd_close(1));
}

static __wasi_subscription_t on_clock(__wasi_clockid_t clock, __wasi_timestamp_t timeout,
                                      __wasi_subclockflags_t flags) {
    return (__wasi_subscription_t){UINT64_C(0x0102030405060708),
                                   {__WASI_EVENTTYPE_CLOCK, {.clock = {clock, timeout, 0, flags}}}};
}

static __wasi_subscription_t on_fd(__wasi_eventtype_t type, __wasi_fd_t fd) {
    return (__wasi_subscription_t){(__wasi_userdata_t)fd, {type, {.fd_read = {fd}}}};
}

/* Expects one of the two to fire. */
static __wasi_event_t first_of(__wasi_subscription_t one, __wasi_subscription_t other) {
    __wasi_event_t events[2];
    __wasi_size_t count;
    OK(__wasi_poll_oneoff((__wasi_subscription_t[]){one, other}, events, 2, &count));
    EQUAL(count, 1);
    return events[0];
}

static __wasi_event_t await(__wasi_subscription_t subscription) {
    return first_of(on_clock(__WASI_CLOCKID_MONOTONIC, UINT64_MAX, 0), subscription);
}

TEST(polling) {
    for (__wasi_clockid_t clock = 0; clock < 2; clock++) {
        __wasi_timestamp_t start = now(__WASI_CLOCKID_MONOTONIC);
        EQUAL(await(on_clock(clock, 15 * MILLISECOND, 0)).userdata, UINT64_C(0x0102030405060708));
        CHECK(now(__WASI_CLOCKID_MONOTONIC) >= start + 15 * MILLISECOND);
        __wasi_timestamp_t deadline = now(clock) + 15 * MILLISECOND;
        OK(await(on_clock(clock, deadline, __WASI_SUBCLOCKFLAGS_SUBSCRIPTION_CLOCK_ABSTIME)).error);
        CHECK(now(clock) >= deadline);
    }
    make_file("file", "12345");
    __wasi_fd_t fd = open_at(BOX, "file", 0, READING);
    OK(try_read(fd));
    __wasi_event_t event = await(on_fd(__WASI_EVENTTYPE_FD_READ, fd));
    CHECK(event.type == __WASI_EVENTTYPE_FD_READ && event.fd_readwrite.nbytes == 4);
    FAILS(await(on_fd(__WASI_EVENTTYPE_FD_WRITE, fd)).error, BADF);
    FAILS(await(on_fd(__WASI_EVENTTYPE_FD_READ, 99)).error, BADF);
    FAILS(await(on_fd(3, fd)).error, INVAL);
    FAILS(await(on_clock(9, 0, 0)).error, INVAL);
    FAILS(__wasi_poll_oneoff(NULL, NULL, 0, &(__wasi_size_t){0}), INVAL);
}

/* The input and the output are the two ends of one pipe. */
TEST(pipes) {
    __wasi_subscription_t readable = on_fd(__WASI_EVENTTYPE_FD_READ, 0);
    EQUAL(first_of(readable, on_clock(1, MILLISECOND, 0)).type, __WASI_EVENTTYPE_CLOCK);
    OK(await(on_fd(__WASI_EVENTTYPE_FD_WRITE, 1)).error);
    OK(try_write(1, "abc"));
    EQUAL(await(readable).fd_readwrite.nbytes, 3);
    CHECK(reads(0, "abc"));
    OK(__wasi_fd_fdstat_set_flags(0, __WASI_FDFLAGS_NONBLOCK));
    FAILS(try_read(0), AGAIN);
    OK(__wasi_fd_close(1));
    EQUAL(await(readable).fd_readwrite.flags, __WASI_EVENTRWFLAGS_FD_READWRITE_HANGUP);
    CHECK(reads(0, ""));
}

TEST(broken_pipe) {
    OK(__wasi_fd_close(0));
    FAILS(try_write(1, "abc"), PIPE);
}

/* The host hands in a listener, a socket that has connected to it, and a datagram socket that is
 * connected to itself. */
enum { LISTENER = READ_ONLY + 1, CLIENT, DATAGRAMS };

static __wasi_size_t receive(__wasi_fd_t fd, __wasi_size_t room, __wasi_riflags_t flags,
                             __wasi_roflags_t expected) {
    __wasi_size_t size;
    __wasi_roflags_t result;
    OK(__wasi_sock_recv(fd, &(__wasi_iovec_t){large, room}, 1, flags, &size, &result));
    EQUAL(result, expected);
    return size;
}

TEST(sockets) {
    __wasi_fd_t server;
    __wasi_size_t size;
    __wasi_fdstat_t status;
    OK(await(on_fd(__WASI_EVENTTYPE_FD_READ, LISTENER)).error);
    OK(__wasi_sock_accept(LISTENER, __WASI_FDFLAGS_NONBLOCK, &server));
    OK(__wasi_fd_fdstat_get(server, &status));
    EQUAL(status.fs_filetype, __WASI_FILETYPE_SOCKET_STREAM);
    FAILS(try_read(server), AGAIN);
    OK(__wasi_fd_fdstat_set_flags(server, 0));
    OK(__wasi_fd_fdstat_set_flags(LISTENER, __WASI_FDFLAGS_NONBLOCK));
    FAILS(__wasi_sock_accept(LISTENER, 0, &(__wasi_fd_t){0}), AGAIN);

    OK(__wasi_sock_send(CLIENT, &(__wasi_ciovec_t){(const uint8_t *)"ping", 4}, 1, 0, &size));
    EQUAL(receive(server, 16, __WASI_RIFLAGS_RECV_PEEK, 0), 4);
    OK(try_write(CLIENT, "!"));
    EQUAL(receive(server, 5, __WASI_RIFLAGS_RECV_WAITALL, 0), 5);
    CHECK(memcmp(large, "ping!", 5) == 0);
    OK(try_write(server, "pong"));
    CHECK(reads(CLIENT, "pong"));
    FAILS(__wasi_sock_shutdown(server, 0), INVAL);
    OK(__wasi_sock_shutdown(server, __WASI_SDFLAGS_WR));
    CHECK(reads(CLIENT, ""));
    FAILS(try_write(server, "late"), PIPE);

    OK(try_write(DATAGRAMS, "too long"));
    EQUAL(receive(DATAGRAMS, 3, 0, __WASI_ROFLAGS_RECV_DATA_TRUNCATED), 3);
    FAILS(__wasi_sock_shutdown(1, __WASI_SDFLAGS_WR), NOTSOCK);
    FAILS(__wasi_sock_send(1, NULL, 0, 0, &size), NOTSOCK);
    FAILS(__wasi_sock_accept(BOX, 0, &server), NOTSOCK);
}

/* Each of these waits until the host's deadline. */

TEST(waits_to_read) {
    (void)try_read(0);
}

TEST(waits_to_write) {
    for (;;)
        (void)__wasi_fd_write(1, &(__wasi_ciovec_t){large, sizeof large}, 1, &(__wasi_size_t){0});
}

TEST(waits_to_receive) {
    (void)receive(CLIENT, 1, 0, 0);
}

TEST(waits_to_send) {
    for (;;)
        (void)__wasi_fd_write(CLIENT, &(__wasi_ciovec_t){large, sizeof large}, 1,
                              &(__wasi_size_t){0});
}

TEST(waits_to_accept) {
    for (;;)
        (void)__wasi_sock_accept(LISTENER, 0, &(__wasi_fd_t){0});
}

TEST(waits_on_clock) {
    (void)await(on_clock(__WASI_CLOCKID_REALTIME, UINT64_MAX, 0));
}

/* The host has made the FIFO, which has no other user. */
TEST(waits_on_fifo) {
    FAILS(try_open(BOX, "fifo", 0, __WASI_RIGHTS_FD_WRITE), NXIO);
    (void)try_read(open_at(BOX, "fifo", 0, ALL_RIGHTS));
}
