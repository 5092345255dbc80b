#include "installation.h"

#include <errno.h>
#include <libgen.h>
#include <link.h>
#include <string.h>

bool installation_prefix(text *path, diagnostic *error) {
    char *driver = realpath("/proc/self/exe", NULL);
    if (!driver)
        return fail(error, "cannot find the SDK through /proc/self/exe: %s", strerror(errno));
    text_printf(path, "%s", dirname(dirname(driver)));
    free(driver);
    return true;
}

/* The program comes first. Its notes hold the hash that the linker made of it. */
static int append_notes(struct dl_phdr_info *program, size_t size, void *identity) {
    (void)size;
    for (size_t i = 0; i < program->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &program->dlpi_phdr[i];
        if (segment->p_type == PT_NOTE)
            text_append(identity, (const void *)(program->dlpi_addr + segment->p_vaddr),
                        segment->p_memsz);
    }
    return 1;
}

void installation_identity(text *identity) {
    dl_iterate_phdr(append_notes, identity);
}
