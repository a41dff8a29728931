/* A libFuzzer target for PYTORCH_CUDA_ALLOC_CONF. */
#include "support/exercise_what_if.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena *arena = arena_new(NULL);
    const char *broken = exercise_settings(arena, arena_printf(arena, "%.*s", (int)size, data));
    arena_free(arena);
    if (broken) {
        fprintf(stderr, "%s\n", broken);
        abort();
    }
    return 0;
}
