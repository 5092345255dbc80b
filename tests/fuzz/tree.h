/* The temporary tree that fuzz_paths works in, and the watch on what a guest must leave alone.
 *
 *   BOX        granted, and made anew for each run. It has links that lead in and out.
 *   SHELF      granted read-only
 *   OUTSIDE    not granted
 *
 * No other file has names like these, so even a guest that got out could harm none. */
#ifndef FUZZ_TREE_H
#define FUZZ_TREE_H

#include <stdbool.h>
#include <stdint.h>

#define BOX "ingot-box"
#define SHELF "ingot-shelf"
#define OUTSIDE "ingot-outside"
#define FOLDER "ingot-folder" /* each of the three holds this, */
#define DATA "ingot-data"     /* and this file, as does each FOLDER */
#define LINK "ingot-link"     /* in BOX: LINK "0", LINK "1" and so on */

/* Makes the tree under TMPDIR, until the process exits. Returns its absolute path. */
const char *tree_make(void);

/* Makes BOX anew, and takes OUTSIDE away or puts it back. */
void tree_reset(bool with_outside);

/* Whether, since the reset, anything not granted was opened or changed, or SHELF was changed. */
bool tree_was_touched(void);

/* Whether this is a file that is not granted: one in the tree, or a folder above it. */
bool tree_is_secret(uint64_t device, uint64_t inode);

#endif
