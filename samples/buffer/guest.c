/* An ordinary C function: nothing here knows of WebAssembly. */
#include <stdlib.h>

/* Returns the Base64 form of `data` as a string from malloc, or NULL. */
char *encode(const unsigned char *data, size_t size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char *text = malloc((size + 2) / 3 * 4 + 1);
    if (!text)
        return NULL;
    char *out = text;
    for (size_t start = 0; start < size; start += 3) {
        unsigned long group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (start + i < size ? data[start + i] : 0);
        for (size_t i = 0; i < 4; i++)
            *out++ = start + i <= size ? digits[group >> (18 - 6 * i) & 63] : '=';
    }
    *out = '\0';
    return text;
}
