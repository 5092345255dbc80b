/* An ordinary program: copies the file that its first argument names to its output, and tries to
 * change it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv) {
    if (argc == 2 && strcmp(argv[1], "trap") == 0)
        __builtin_trap();
    FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
    if (!file)
        return 3;
    char line[64] = "";
    int failed = !fgets(line, sizeof line, file);
    failed |= fclose(file);
    const char *passed = getenv("PASSED"), *set = getenv("SET");
    printf("%s %s %s %s %s\n", line, passed ? passed : "-", set ? set : "-",
           getenv("HIDDEN") ? "leaked" : "hidden", truncate(argv[1], 4) ? "read-only" : "writable");
    return failed;
}
