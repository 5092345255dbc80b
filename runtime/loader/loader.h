/* What the files of the loader share. */
#ifndef INGOT_LOADER_H
#define INGOT_LOADER_H

#include <ingot/abi/builtins.h>
#include <ingot/abi/image.h>
#include <ingot/image.h>

/* Checks the image and fills `image->module`. `flags` are those that `builtins` can serve. */
ingot_status ingot_loader_accept(const uint8_t *bytes, size_t room, const ingot_code *builtins,
                                 uint32_t flags, ingot_image *image, ingot_error *error);

/* Returns `status`, and records the message with `detail` in place of its '%'. */
ingot_status ingot_loader_fail(ingot_error *error, ingot_status status, const char *message,
                               const char *detail);

/* Each hosted platform defines these. The first two set `mapping` and `mapping_size`. */

/* Readable, with the file's contents. An empty file leaves `mapping` NULL. */
ingot_status ingot_loader_map_file(const char *path, ingot_image *image, ingot_error *error);

/* Writable, and aligned for any image. */
bool ingot_loader_map_blank(size_t size, ingot_image *image);

/* Makes the mapping read-only, and executable between the two offsets. */
bool ingot_loader_seal(const ingot_image *image, size_t code_offset, size_t code_end);
void ingot_loader_unmap(const ingot_image *image);

/* gdb.c. Each does nothing unless the image was compiled with -g. */
void ingot_loader_show_debugger(ingot_image *image);
void ingot_loader_hide_from_debugger(const ingot_image *image);

#endif
