/* A progress bar, for a compile that takes long while someone watches. */
#ifndef BIN_PROGRESS_H
#define BIN_PROGRESS_H

#include <stdint.h>

/* Between these two, progress_update draws on the standard error if that is a terminal. */
void progress_begin(void);
void progress_end(void);
void progress_update(uint64_t done, uint64_t total);

#endif
