/* Streams, sockets and waits. The sockets are the test's own, on the loopback address. */
#include "fixture.h"

#include "checks.h"
#include "timed_checks.h"

#include <stdio.h>
#include <string.h>

#ifdef _WIN32
#include <ws2tcpip.h>
typedef SOCKET native_socket;
#else
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>
typedef int native_socket;
#define closesocket close
#endif

static void exits(const char *name) {
    guest running = start_guest(&checks_module, NULL, (ingot_options){0});
    CHECK(call_test(running.instance, name) == INGOT_EXIT &&
          ingot_exit_code(running.instance) == 77);
    end_guest(running);
}

/* With an empty context, and with none. What one instance does must not reach the next. */
static void nothing_granted(const char *name) {
    run_granted(NULL, name);
    const ingot_module *const modules[] = {&checks_module, &checks_module, &timed_checks_module};
    for (size_t i = 0; i < 3; i++) {
        ingot_instance *instance;
        CHECK(!ingot_instance_new(modules[i], &(ingot_options){.resolve = ingot_wasi_resolve},
                                  &instance, NULL));
        CHECK(call_test(instance, name) == INGOT_OK);
        ingot_instance_free(instance);
    }
}

/* These two move one byte a call. */
static ptrdiff_t read_text(void *data, void *bytes, size_t size) {
    const char **text = (const char **)data;
    if (!**text || !size)
        return 0;
    *(char *)bytes = *(*text)++;
    return 1;
}

static ptrdiff_t write_text(void *data, const void *bytes, size_t size) {
    if (!data || !size)
        return -1;
    ((char *)data)[strlen(data)] = *(const char *)bytes;
    return 1;
}

static void shouts(const char *name) {
    const char *input = "two\nlines";
    char output[64] = "";
    const ingot_wasi_options grants = {
        .streams = {{.kind = INGOT_WASI_CALLBACK, .read = read_text, .data = (void *)&input},
                    {.kind = INGOT_WASI_CALLBACK, .write = write_text, .data = output},
                    {.kind = INGOT_WASI_CALLBACK, .write = write_text}}};
    run_granted(&grants, name);
    CHECK(strcmp(output, "TWO\nLINES") == 0);
}

static void output_to_file(const char *name) {
    FILE *file = fopen("box/log", "w+b");
    CHECK(file && fputs("host ", file) >= 0 && fflush(file) == 0);
    ingot_wasi_options grants = usual_grants();
    grants.streams[1] =
        (ingot_wasi_stream){.kind = INGOT_WASI_HANDLE, .handle = handle_of(fileno(file))};
    run_granted(&grants, name);
    CHECK(fputs(" host", file) >= 0 && fclose(file) == 0 && holds("box/log", "host guest host"));
}

static native_socket new_socket(int type) {
    native_socket made = socket(AF_INET, type, 0);
    CHECK((intptr_t)made >= 0);
    return made;
}

static native_socket bound_socket(int type, struct sockaddr_in *address) {
    native_socket made = new_socket(type);
    socklen_t size = sizeof *address;
    *address = (struct sockaddr_in){.sin_family = AF_INET};
    address->sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    CHECK(bind(made, (struct sockaddr *)address, size) == 0);
    CHECK(getsockname(made, (struct sockaddr *)address, &size) == 0);
    return made;
}

/* The guest gets a pipe and three sockets, and the host closes its own handles. */
static guest start_connected(const ingot_module *module) {
#ifdef _WIN32
    CHECK(WSAStartup(MAKEWORD(2, 2), &(WSADATA){0}) == 0);
#endif
    struct sockaddr_in address;
    native_socket listener = bound_socket(SOCK_STREAM, &address);
    native_socket client = new_socket(SOCK_STREAM);
    CHECK(listen(listener, 1) == 0);
    CHECK(connect(client, (struct sockaddr *)&address, sizeof address) == 0);
    native_socket datagrams = bound_socket(SOCK_DGRAM, &address);
    CHECK(connect(datagrams, (struct sockaddr *)&address, sizeof address) == 0);

    ingot_wasi_options grants = usual_grants();
    const ingot_wasi_handle sockets[] = {(ingot_wasi_handle)listener, (ingot_wasi_handle)client,
                                         (ingot_wasi_handle)datagrams};
    grants.sockets = sockets;
    grants.socket_count = 3;
    open_pipe(&grants);
    guest running = start_guest(module, &grants, (ingot_options){0});
    close_pipe();
    CHECK(!closesocket(listener) && !closesocket(client) && !closesocket(datagrams));
    return running;
}

/* An interruptible module takes other paths. This one also binds its imports at run time. */
static void in_both_modules(const char *name) {
    const ingot_module *const modules[] = {&checks_module, &timed_checks_module};
    for (size_t i = 0; i < 2; i++) {
        guest running = start_connected(modules[i]);
        CHECK(call_test(running.instance, name) == INGOT_OK);
        end_guest(running);
    }
}

static void until_deadline(const char *name) {
#ifndef _WIN32
    CHECK(mkfifo("box/fifo", 0666) == 0);
#endif
    guest running = start_connected(&timed_checks_module);
    CHECK(ingot_set_deadline(running.instance, 50 * MILLISECOND) == INGOT_OK);
    CHECK(call_test(running.instance, name) == INGOT_TRAP_INTERRUPTED);
    CHECK(call_test(running.instance, "process") == INGOT_OK);
    end_guest(running);
}

const test stream_tests[] = {{"process", run_usual},
                             {"exits", exits},
                             {"nothing_granted", nothing_granted},
                             {"shouts", shouts},
                             {"output_to_file", output_to_file},
                             {"polling", in_both_modules},
                             {"pipes", in_both_modules},
                             {"broken_pipe", in_both_modules},
                             {"sockets", in_both_modules},
                             {"waits_to_read", until_deadline},
                             {"waits_to_write", until_deadline},
                             {"waits_to_receive", until_deadline},
                             {"waits_to_send", until_deadline},
                             {"waits_to_accept", until_deadline},
                             {"waits_on_clock", until_deadline},
#ifndef _WIN32
                             {"waits_on_fifo", until_deadline},
#endif
                             {0}};
