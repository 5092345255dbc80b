/* What the host and its plug-ins agree on, as a plug-in sees it. */
#ifndef GUESTS_PLUGIN_H
#define GUESTS_PLUGIN_H

#include <stddef.h>

/* Copies up to `room` bytes of the input, and returns how many. */
__attribute__((import_module("host"), import_name("read"))) size_t host_read(char *text,
                                                                             size_t room);
__attribute__((import_module("host"), import_name("write"))) void host_write(const char *text,
                                                                             size_t size);

__attribute__((export_name("filter"))) void filter(void);

#endif
