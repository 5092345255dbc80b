#include "installation.h"

#include <errno.h>
#include <libgen.h>

#include <string.h>

bool installation_prefix(text *path, diagnostic *error) {
    char *driver = realpath("/proc/self/exe", NULL);
    if (!driver)
        return fail(error, "cannot find the SDK through /proc/self/exe: %s", strerror(errno));
    text_printf(path, "%s", dirname(dirname(driver)));
    free(driver);
    return true;
}
