/* A WASI command that does what its first argument says. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wasi/api.h>

extern char **environ;

static int print_all(char **strings) {
    for (; *strings; strings++)
        puts(*strings);
    return 0;
}

static int copy(const char *from, const char *to) {
    FILE *in = strcmp(from, "-") == 0 ? stdin : fopen(from, "r");
    FILE *out = strcmp(to, "-") == 0 ? stdout : fopen(to, "w");
    if (!in || !out)
        exit(3);
    for (int byte; (byte = getc(in)) != EOF;)
        putc(byte, out);
    return fclose(in) | fclose(out);
}

static int print_folders(void) {
    for (__wasi_fd_t folder = 3;; folder++) {
        char name[64] = "";
        if (__wasi_fd_prestat_dir_name(folder, (uint8_t *)name, sizeof name - 1) != 0)
            return 0;
        puts(name);
    }
}

int main(int argc, char **argv) {
    const char *verb = argc > 1 ? argv[1] : "";
    if (strcmp(verb, "echo") == 0)
        return print_all(argv + 2);
    if (strcmp(verb, "env") == 0)
        return print_all(environ);
    if (strcmp(verb, "folders") == 0)
        return print_folders();
    if (strcmp(verb, "exit") == 0 && argc == 3)
        return (int)strtol(argv[2], NULL, 10);
    if (strcmp(verb, "copy") == 0 && argc == 4)
        return copy(argv[2], argv[3]);
    abort();
}
