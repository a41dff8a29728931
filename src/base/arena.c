#include "base/arena.h"

#include "base/error.h"
#include "base/large_blocks.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Every allocation is its own malloc block on a circular list. They are few, since bulk data lives
 * in vectors and interners, and this way vectors can grow in place and sanitizers see each one. */
typedef struct Header {
    alignas(max_align_t) struct Header *older;
    struct Header *newer;
    void (*release)(void *resource);
} Header;

struct Arena {
    Header list;
};

static Header *header_of(void *memory) {
    return (Header *)memory - 1;
}

static size_t block_size(size_t count, size_t item_size) {
    if (item_size != 0 && count > (SIZE_MAX / 2) / item_size) {
        fail_out_of_memory();
    }
    return sizeof(Header) + count * item_size;
}

static void join_neighbours(Header *header) {
    header->older->newer = header;
    header->newer->older = header;
}

/* With no arena, the block forms a list of its own. */
static void *adopt(Arena *arena, Header *header, size_t size) {
    if (!header) {
        fail_out_of_memory();
    }
    prefer_huge_pages(header, size);
    header->older = arena ? arena->list.older : header;
    header->newer = arena ? &arena->list : header;
    header->release = NULL;
    join_neighbours(header);
    return header + 1;
}

static void discard(Header *header) {
    header->older->newer = header->newer;
    header->newer->older = header->older;
    if (header->release) {
        header->release(header + 1);
    }
    free(header);
}

static void discard_contents(void *resource) {
    Arena *arena = resource;
    Header *header = arena->list.older;
    while (header != &arena->list) {
        Header *older = header->older;
        discard(header);
        header = older;
    }
}

Arena *arena_new(Arena *parent) {
    Arena *arena = arena_resource(parent, sizeof(Arena), discard_contents);
    arena->list.older = &arena->list;
    arena->list.newer = &arena->list;
    return arena;
}

void arena_free(Arena *arena) {
    if (arena) {
        discard(header_of(arena));
    }
}

void *arena_alloc(Arena *arena, size_t count, size_t item_size) {
    size_t size = block_size(count, item_size);
    return adopt(arena, calloc(1, size), size);
}

void *arena_resize(Arena *arena, void *memory, size_t count, size_t item_size) {
    size_t size = block_size(count, item_size);
    if (!memory) {
        return adopt(arena, malloc(size), size);
    }
    Header *header = realloc(header_of(memory), size);
    if (!header) {
        fail_out_of_memory();
    }
    prefer_huge_pages(header, size);
    join_neighbours(header);
    return header + 1;
}

void *arena_resource(Arena *arena, size_t size, void (*release)(void *resource)) {
    void *resource = arena_alloc(arena, 1, size);
    header_of(resource)->release = release;
    return resource;
}

char *arena_copy_text(Arena *arena, const char *text) {
    size_t size = strlen(text) + 1;
    return memcpy(arena_alloc(arena, size, 1), text, size);
}

char *arena_printf(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (length < 0) {
        fail_out_of_memory();
    }
    char *text = arena_alloc(arena, (size_t)length + 1, 1);
    va_start(arguments, format);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return text;
}
