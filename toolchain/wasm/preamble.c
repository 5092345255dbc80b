/* Tells a core module from the files that people pass by mistake, and says what to do instead. */
#include "wasm/reader.h"

#include <ctype.h>
#include <string.h>

#define MAGIC(bytes) bytes, sizeof(bytes) - 1
#define FROM_SOURCE "; compile its source for WebAssembly, as with clang --target=wasm32-wasi"

static const struct {
    const char *magic;
    size_t size;
    const char *explanation;
} formats[] = {
    {MAGIC("\0asm\x0d\0\1\0"),
     "a WebAssembly component, not a core module; build for WASI preview 1 (wasm32-wasip1), or "
     "take its modules out with `wasm-tools component unbundle`"},
    {MAGIC("\0aot"), "a WAMR ahead-of-time file; pass the .wasm file that it was compiled from"},
    {MAGIC("\177ELF"), "a native ELF file" FROM_SOURCE},
    {MAGIC("MZ"), "a native Windows program or library" FROM_SOURCE},
    {MAGIC("\x64\x86"), "a native COFF object" FROM_SOURCE},
    {MAGIC("\x64\xaa"), "a native COFF object" FROM_SOURCE},
    {MAGIC("\x4c\x01"), "a native COFF object" FROM_SOURCE},
    {MAGIC("\xce\xfa\xed\xfe"), "a native Mach-O file" FROM_SOURCE},
    {MAGIC("\xcf\xfa\xed\xfe"), "a native Mach-O file" FROM_SOURCE},
    {MAGIC("\xca\xfe\xba\xbe"), "a universal Mach-O file or a Java class" FROM_SOURCE},
    {MAGIC("!<arch>\n"), "an archive of objects; link them into one module with wasm-ld"},
    {MAGIC("!<thin>\n"), "an archive of objects; link them into one module with wasm-ld"},
    {MAGIC("BC\xc0\xde"), "LLVM bitcode; link it into a module with wasm-ld"},
    {MAGIC("\xde\xc0\x17\x0b"), "LLVM bitcode; link it into a module with wasm-ld"},
    {MAGIC("\x1f\x8b"), "compressed with gzip; unpack it first, with gunzip or tar"},
    {MAGIC("\x28\xb5\x2f\xfd"), "compressed with zstd; unpack it first, with unzstd"},
    {MAGIC("PK\3\4"), "a zip archive; unpack it first, with unzip"},
    {MAGIC("version https://git-lfs"), "a Git LFS pointer; fetch the file with `git lfs pull`"},
};

static bool starts_with(const uint8_t *bytes, size_t size, const char *magic, size_t magic_size) {
    return size >= magic_size && !memcmp(bytes, magic, magic_size);
}

static bool is_text_format(const uint8_t *bytes, size_t size) {
    size_t at = starts_with(bytes, size, MAGIC("\xef\xbb\xbf")) ? 3 : 0;
    while (at < size && isspace(bytes[at]))
        at++;
    return starts_with(bytes + at, size - at, MAGIC("(")) ||
           starts_with(bytes + at, size - at, MAGIC(";;"));
}

bool check_preamble(const uint8_t *bytes, size_t size, diagnostic *error) {
    if (starts_with(bytes, size, MAGIC("\0asm\1\0\0\0")))
        return true;
    if (!size)
        return fail(error, "the file is empty; check the step that should have written it");
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (starts_with(bytes, size, formats[i].magic, formats[i].size))
            return fail(error, "this is %s", formats[i].explanation);
    if (is_text_format(bytes, size))
        return fail(error, "this is the WebAssembly text format; assemble it first, with wat2wasm "
                           "or `wasm-tools parse`");
    if (memcmp(bytes, "\0asm", size < 4 ? size : 4) != 0)
        return fail(error, "magic header not detected: this is not a WebAssembly module");
    if (size < PREAMBLE_SIZE)
        return fail(error, "unexpected end: the file is cut short inside its header");
    return fail(error, "unknown binary version: only version 1 of the format exists");
}
