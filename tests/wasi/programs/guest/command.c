/* An ordinary program: copies the file that its first argument names to its output, and tries to
 * change it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
    if (argc == 2 && strcmp(argv[1], "trap") == 0)
        __builtin_trap();
    FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
    if (!file)
        return 3;
    char line[64];
    const char *passed = getenv("PASSED"), *set = getenv("SET");
    printf("%s %s %s %s %s\n", fgets(line, sizeof line, file), passed ? passed : "-",
           set ? set : "-", getenv("HIDDEN") ? "leaked" : "hidden",
           fopen(argv[1], "a") ? "writable" : "read-only");
    return 0;
}
