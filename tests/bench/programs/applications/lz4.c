/* LZ4 on generated prose: its fast and its thorough compressor, and the decompressor. */
#include "bench.h"

#include <lz4.h>
#include <lz4hc.h>
#include <string.h>

enum { SIZE = 1 << 20, CAPACITY = LZ4_COMPRESSBOUND(SIZE), WORDS = 4096, LONGEST_WORD = 12 };

static char text[SIZE + LONGEST_WORD];
static char packed[CAPACITY];
static char unpacked[SIZE];

static void write_prose(uint32_t vocabulary) {
    static char words[WORDS][LONGEST_WORD];
    for (int i = 0; i < WORDS; i++) {
        uint32_t length = 2 + next_random() % (LONGEST_WORD - 3);
        for (uint32_t j = 0; j < length; j++)
            words[i][j] = (char)('a' + next_random() % 26);
        words[i][length] = ' ';
    }
    for (size_t at = 0; at < SIZE; at += strlen(text + at)) {
        uint32_t rarity = 1 + next_random() % vocabulary;
        memcpy(text + at, words[next_random() % rarity], LONGEST_WORD);
    }
}

static void unpack(int size) {
    require(LZ4_decompress_safe(packed, unpacked, size, SIZE) == SIZE, "decompress");
}

int main(int argc, char **argv) {
    bool training = is_training(argc, argv);
    write_prose(training ? 700 : WORDS);
    for (int level = 3; level <= 9; level++) {
        int size = LZ4_compress_HC(text, packed, SIZE, CAPACITY, level);
        unpack(size);
        print_number((uint64_t)size);
    }
    for (int round = 0; round < 50; round++)
        unpack(LZ4_compress_default(text, packed, SIZE, CAPACITY));
    require(memcmp(text, unpacked, SIZE) == 0, "round trip");
}
