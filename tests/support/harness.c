#include "support/harness.h"

#include <stdio.h>

int make_arena(void **state) {
    *state = arena_new(NULL);
    return 0;
}

int free_arena(void **state) {
    arena_free(*state);
    return 0;
}

uint64_t random_below(uint64_t *seed, uint64_t bound) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (*seed >> 20) % bound;
}

Bytes read_whole_file(Arena *arena, const char *path) {
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    CharVec content = {0};
    char piece[4096];
    for (size_t count; (count = fread(piece, 1, sizeof piece, file)) > 0;) {
        chars_append(arena, &content, piece, count);
    }
    fclose(file);
    return (Bytes){content.items, content.count};
}
