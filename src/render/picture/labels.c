#include "render/picture/labels.h"

#include "base/numbers.h"
#include "base/text.h"

#include <string.h>

enum { FEWEST_CHARACTERS = 4 };

double label_width(const char *text) {
    return (double)utf8_count(text) * CHARACTER_WIDTH;
}

const char *fit_text(Arena *arena, const char *text, double width) {
    double characters = width / CHARACTER_WIDTH;
    return characters < FEWEST_CHARACTERS ? "" : shorten(arena, text, (size_t)characters);
}

const char *fit_name(Arena *arena, const char *name, double width) {
    size_t length = utf8_count(name);
    size_t room = (size_t)max_i64((int64_t)(width / CHARACTER_WIDTH), 0);
    if (length <= room || room < FEWEST_CHARACTERS) {
        return fit_text(arena, name, width);
    }
    size_t head = (room - 1) / 3;
    const char *tail = name;
    const char *end = name + strlen(name);
    for (size_t skipped = 0; skipped < length - (room - 1 - head); skipped++) {
        utf8_next(&tail, end);
    }
    return arena_printf(arena, "%s%s", shorten(arena, name, head + 1), tail);
}
