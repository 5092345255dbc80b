/* A plug-in that never returns. */
#include "plugin.h"

void filter(void) {
    for (;;) {
    }
}
