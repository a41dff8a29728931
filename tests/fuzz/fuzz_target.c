/* A libFuzzer target. FUZZ_FIRST_BYTES keeps it to one family of parsers. */
#include "base/hash.h"
#include "support/exercise.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Drawing is far slower than the rest, so only some inputs are drawn. */
enum { DRAW_ONE_IN = 16 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char first_bytes[] = FUZZ_FIRST_BYTES;
    if (size == 0 || !memchr(first_bytes, data[0], sizeof first_bytes - 1)) {
        return 0;
    }
    const char *broken = exercise((Bytes){data, size}, hash_bytes(data, size) % DRAW_ONE_IN == 0);
    if (broken) {
        fprintf(stderr, "%s\n", broken);
        abort();
    }
    return 0;
}
