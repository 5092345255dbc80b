/* A plug-in that works. */
#include "plugin.h"

void filter(void) {
    char text[256];
    size_t size = host_read(text, sizeof text);
    for (size_t i = 0; i < size; i++)
        if (text[i] >= 'a' && text[i] <= 'z')
            text[i] += 'A' - 'a';
    host_write(text, size);
}
