/* file_io FOLDER: times file calls on a cached file, a line each: name, nanoseconds a call, and a
 * checksum. Each time is the best of several rounds. */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { FILE_SIZE = 1 << 20, ROUNDS = 15, CALLS = 4096 };
enum operation { READ, WRITE, READ_AT, WRITE_AT, OPEN, STAT };

static _Alignas(4096) uint8_t buffer[1 << 16];
static char path[4096];

static void check(int succeeded) {
    if (!succeeded) {
        perror(path);
        exit(1);
    }
}

static double now(void) {
    struct timespec time;
    check(clock_gettime(CLOCK_MONOTONIC, &time) == 0);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static ssize_t perform(enum operation operation, int fd, size_t size, off_t offset) {
    struct stat status;
    switch (operation) {
    case READ: return read(fd, buffer, size);
    case WRITE: return write(fd, buffer, size);
    case READ_AT: return pread(fd, buffer, size, offset);
    case WRITE_AT: return pwrite(fd, buffer, size, offset);
    case OPEN: return close(open(path, O_RDONLY));
    default: return stat(path, &status);
    }
}

static void measure(const char *name, enum operation operation, int fd, size_t size) {
    double best = 1e18;
    uint32_t sum = 0;
    for (int round = 0; round < ROUNDS; round++) {
        double start = now();
        for (size_t i = 0; i < CALLS; i++) {
            off_t offset = (off_t)(i * size % FILE_SIZE);
            if (offset == 0 && operation <= WRITE)
                check(lseek(fd, 0, SEEK_SET) == 0);
            buffer[0] = (uint8_t)i;
            check(perform(operation, fd, size, offset) == (ssize_t)size);
            sum = sum * 31 + buffer[0];
        }
        double time = (now() - start) / (double)CALLS;
        best = time < best ? time : best;
    }
    printf("%s\t%.1f\t%u\n", name, best, (unsigned)sum);
}

int main(int argc, char **argv) {
    check(argc == 2 && snprintf(path, sizeof path, "%s/file", argv[1]) > 0);
    int fd = open(path, O_RDWR | O_CREAT | O_TRUNC, 0666);
    check(fd >= 0 && ftruncate(fd, FILE_SIZE) == 0);
    measure("write 64 KiB", WRITE, fd, 1 << 16);
    measure("read 64 KiB", READ, fd, 1 << 16);
    measure("write 4 KiB", WRITE, fd, 4096);
    measure("read 4 KiB", READ, fd, 4096);
    measure("pwrite 4 KiB", WRITE_AT, fd, 4096);
    measure("pread 4 KiB", READ_AT, fd, 4096);
    measure("write 64 B", WRITE, fd, 64);
    measure("read 64 B", READ, fd, 64);
    measure("open and close", OPEN, fd, 0);
    measure("stat", STAT, fd, 0);
    return 0;
}
