#include "model/symbols.h"

#include "base/text.h"

#include <string.h>

enum { LONGEST_STRING = 4096 };

void symbols_init(Symbols *symbols, Arena *arena) {
    Interner empty = {.arena = arena};
    *symbols = (Symbols){empty, empty, empty, empty};
    symbols_add_string(symbols, "", 0);
    symbols_add_frame(symbols, (Frame){0});
    symbols_add_stack(symbols, NULL, 0);
    symbols_add_context(symbols, &(Context){.category = CATEGORY_UNKNOWN});
}

/* Eight bytes at a time: less one, a zero byte has its top bit set too. */
static bool is_plain_ascii(const char *bytes, size_t length) {
    const uint64_t ones = UINT64_MAX / 0xff;
    uint64_t seen = 0;
    size_t at = 0;
    for (uint64_t word; at + sizeof word <= length; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        seen |= word | (word - ones);
    }
    for (; at < length; at++) {
        uint64_t byte = (unsigned char)bytes[at];
        seen |= byte | (byte - 1);
    }
    return (seen & ones << 7) == 0;
}

StringId intern_repaired(Interner *strings, const char *bytes, size_t length) {
    if (length <= LONGEST_STRING && is_plain_ascii(bytes, length)) {
        return intern(strings, bytes, length);
    }
    char repaired[LONGEST_STRING + 2 * UTF8_MAX_LENGTH];
    size_t size = 0;
    const char *end = bytes + length;
    while (bytes < end && size < LONGEST_STRING) {
        size += utf8_encode(utf8_next(&bytes, end), repaired + size);
    }
    if (bytes < end) {
        size += utf8_encode(U'…', repaired + size);
    }
    return intern(strings, repaired, size);
}

StringId symbols_add_string(Symbols *symbols, const char *bytes, size_t length) {
    return intern_repaired(&symbols->strings, bytes, length);
}

FrameId symbols_add_frame(Symbols *symbols, Frame frame) {
    return intern(&symbols->frames, &frame, sizeof frame);
}

StackId symbols_add_stack(Symbols *symbols, const FrameId *frames, size_t depth) {
    return intern(&symbols->stacks, frames, depth * sizeof *frames);
}

StackId symbols_add_marked_stack(Symbols *symbols, FrameId *frames, size_t depth, uint32_t marker) {
    unsigned char *tail = (unsigned char *)(frames + depth);
    for (int i = 0; i < MARKER_BYTES; i++) {
        tail[i] = (unsigned char)(marker >> 8 * i);
    }
    return intern(&symbols->stacks, frames, depth * sizeof *frames + MARKER_BYTES);
}

uint32_t stack_marker(const Symbols *symbols, StackId id) {
    Stack stack = stack_of(symbols, id);
    const unsigned char *tail = (const unsigned char *)(stack.frames + stack.depth);
    uint32_t marker = 0;
    for (size_t i = 0; i < interned_length(&symbols->stacks, id) % sizeof(FrameId); i++) {
        marker |= (uint32_t)tail[i] << 8 * i;
    }
    return marker;
}

ContextId symbols_add_context(Symbols *symbols, const Context *context) {
    return intern(&symbols->contexts, context, sizeof *context);
}
