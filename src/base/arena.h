/* An arena owns memory and other resources, and releases them all at once.
 *
 * Arenas form a tree: freeing one frees its children, so a scratch arena that fail() skips past is
 * still released. No call returns NULL; they fail() instead.
 *
 * Nothing here locks. Different arenas may be used on different threads at once, even a parent and
 * its child, but each by one thread at a time. Making or freeing a child counts as a use of its
 * parent, and freeing an arena as a use of everything below it. */
#ifndef SNAPVIZ_BASE_ARENA_H
#define SNAPVIZ_BASE_ARENA_H

#include "base/compiler.h"

#include <stddef.h>

typedef struct Arena Arena;

/* `parent` may be NULL. */
NEVER_NULL Arena *arena_new(Arena *parent);
/* Releases in the reverse order of acquisition. Accepts NULL. */
void arena_free(Arena *arena);

/* Zeroed memory for `count` items. */
NEVER_NULL void *arena_alloc(Arena *arena, size_t count, size_t item_size);
/* Like realloc: `memory` is NULL or came from this arena, and new bytes are not cleared. */
NEVER_NULL void *arena_resize(Arena *arena, void *memory, size_t count, size_t item_size);
/* Zeroed memory that is passed to `release` before it is freed. */
NEVER_NULL void *arena_resource(Arena *arena, size_t size, void (*release)(void *resource));

NEVER_NULL char *arena_copy_text(Arena *arena, const char *text);
NEVER_NULL char *arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

#define NEW(arena, Type) ((Type *)arena_alloc((arena), 1, sizeof(Type)))
#define NEW_ARRAY(arena, Type, count) ((Type *)arena_alloc((arena), (count), sizeof(Type)))

#endif
