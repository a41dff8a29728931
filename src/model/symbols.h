/* Everything that records repeat, stored once: strings, frames, stacks and contexts.
 *
 * The tables hold only what the snapshot's own records refer to. In each id 0 is the empty value,
 * so a zeroed record is a valid one. Strings are valid UTF-8 with no NUL inside. */
#ifndef SNAPVIZ_MODEL_SYMBOLS_H
#define SNAPVIZ_MODEL_SYMBOLS_H

#include "base/interner.h"
#include "model/category.h"

#include <stdbool.h>

typedef uint32_t StringId;
typedef uint32_t FrameId;
typedef uint32_t StackId;
typedef uint32_t ContextId;

typedef struct {
    StringId file;
    StringId function;
    StringId fx_node; /* the FX graph node that generated this code */
    uint32_t line;    /* 0 when unknown */
} Frame;

typedef struct {
    const FrameId *frames; /* innermost first */
    size_t depth;
} Stack;

/* (0, 0) is the default pool; any other belongs to a CUDA graph or a MemPool. */
typedef struct {
    int64_t graph;
    int64_t user;
} PoolId;

/* The circumstances of a record, which rarely differ from those of the one before. */
typedef struct {
    int64_t stream;
    PoolId pool;
    StringId compile_context;
    StringId metadata;
    StringId forward_frames; /* lines of text */
    StringId unknown_action; /* the name of an action newer than this program */
    int64_t category;        /* a Category, as the profiler recorded it; wide to leave no padding */
} Context;

typedef struct {
    Interner strings;
    Interner frames;
    Interner stacks;
    Interner contexts;
} Symbols;

enum { MARKER_BYTES = 3, LAST_MARKER = (1 << 8 * MARKER_BYTES) - 1 };

void symbols_init(Symbols *symbols, Arena *arena);

/* Repairs invalid UTF-8, and cuts text too long for any view to show. */
StringId intern_repaired(Interner *strings, const char *bytes, size_t length);
StringId symbols_add_string(Symbols *symbols, const char *bytes, size_t length);
FrameId symbols_add_frame(Symbols *symbols, Frame frame);
StackId symbols_add_stack(Symbols *symbols, const FrameId *frames, size_t depth);
/* The same for a stack inside a module's call. Modules of one class have stacks with equal frames,
 * which the marker tells apart. It is stored after the frames, in less room than a frame takes, so
 * `frames` must have room for one more. */
StackId symbols_add_marked_stack(Symbols *symbols, FrameId *frames, size_t depth, uint32_t marker);
/* 0 for a stack that has none. */
uint32_t stack_marker(const Symbols *symbols, StackId id);
ContextId symbols_add_context(Symbols *symbols, const Context *context);

static inline const char *string_of(const Symbols *symbols, StringId id) {
    return interned_bytes(&symbols->strings, id);
}

static inline const Frame *frame_of(const Symbols *symbols, FrameId id) {
    return interned_bytes(&symbols->frames, id);
}

static inline Stack stack_of(const Symbols *symbols, StackId id) {
    return (Stack){interned_bytes(&symbols->stacks, id),
                   interned_length(&symbols->stacks, id) / sizeof(FrameId)};
}

static inline bool stack_passes_through(Stack stack, FrameId frame) {
    for (size_t i = 0; i < stack.depth; i++) {
        if (stack.frames[i] == frame) {
            return true;
        }
    }
    return false;
}

static inline const Context *context_of(const Symbols *symbols, ContextId id) {
    return interned_bytes(&symbols->contexts, id);
}

static inline bool pool_equal(PoolId left, PoolId right) {
    return left.graph == right.graph && left.user == right.user;
}

static inline bool pool_is_private(PoolId pool) {
    return pool.graph != 0 || pool.user != 0;
}

#endif
