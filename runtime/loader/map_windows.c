/* Memory for images on Windows. A file is copied, as a mapping would keep it from being replaced.
 */
#include "loader/loader.h"

#include <stdlib.h>
#include <windows.h>

bool ingot_loader_map_blank(size_t size, ingot_image *image) {
    image->mapping = VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    image->mapping_size = size;
    return image->mapping != NULL;
}

static HANDLE open_file(const char *path) {
    int length = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, NULL, 0);
    wchar_t *wide = length ? calloc((size_t)length, sizeof *wide) : NULL;
    if (!wide)
        return INVALID_HANDLE_VALUE;
    MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, length);
    HANDLE file = CreateFileW(wide, GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_DELETE, NULL,
                              OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL, NULL);
    DWORD cause = GetLastError();
    free(wide);
    SetLastError(cause);
    return file;
}

static bool read_file(HANDLE file, ingot_image *image) {
    DWORD size = GetFileSize(file, NULL);
    if (size == 0 || size == INVALID_FILE_SIZE)
        return size == 0;
    DWORD moved = 0;
    bool done = ingot_loader_map_blank(size, image) &&
                ReadFile(file, image->mapping, size, &moved, NULL) && moved;
    image->mapping_size = moved;
    return done;
}

ingot_status ingot_loader_map_file(const char *path, ingot_image *image, ingot_error *error) {
    HANDLE file = open_file(path);
    bool done = file != INVALID_HANDLE_VALUE && read_file(file, image);
    DWORD cause = GetLastError();
    if (file != INVALID_HANDLE_VALUE)
        CloseHandle(file);
    if (done)
        return INGOT_OK;
    ingot_image_unload(image);
    char reason[200] = "";
    FormatMessageA(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS |
                       FORMAT_MESSAGE_MAX_WIDTH_MASK,
                   NULL, cause, 0, reason, sizeof reason, NULL);
    return ingot_loader_fail(error, INGOT_SYSTEM_ERROR, "cannot read the image: %", reason);
}

bool ingot_loader_seal(const ingot_image *image, size_t code_offset, size_t code_end) {
    char *start = image->mapping;
    size_t code_size = code_end - code_offset;
    DWORD before;
    return VirtualProtect(start, image->mapping_size, PAGE_READONLY, &before) &&
           (code_size == 0 ||
            VirtualProtect(start + code_offset, code_size, PAGE_EXECUTE_READ, &before)) &&
           FlushInstructionCache(GetCurrentProcess(), start + code_offset, code_size);
}

void ingot_loader_unmap(const ingot_image *image) {
    VirtualFree(image->mapping, 0, MEM_RELEASE);
}
