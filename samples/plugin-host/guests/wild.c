/* A plug-in that asks the host to read outside its memory. */
#include "plugin.h"

void filter(void) {
    host_write("", (size_t)-1);
}
