#include "render/write/wrap.h"

#include "base/text.h"

#include <string.h>

/* A size stays on one line with its unit. */
static bool is_break(const char *start, const char *at) {
    bool is_before_unit = at > start && is_digit(at[-1]) && at[1] && strchr("BKMGT", at[1]);
    return *at == ' ' && !is_before_unit;
}

static const char *line_end(const char *text, const char *end, size_t room, LongWords long_words) {
    const char *limit = text;
    for (size_t i = 0; i < room && limit < end; i++) {
        utf8_next(&limit, end);
    }
    if (limit == end) {
        return end;
    }
    for (const char *at = limit; at > text; at--) {
        if (is_break(text, at)) {
            return at;
        }
    }
    return long_words == LONG_WORDS_ARE_CUT ? limit : limit + strcspn(limit, " ");
}

TextVec wrap_lines(Arena *arena, const char *text, size_t room, LongWords long_words) {
    const char *end = text + strlen(text);
    TextVec lines = {0};
    do {
        const char *cut = line_end(text, end, room, long_words);
        VEC_PUSH(arena, &lines, arena_printf(arena, "%.*s", (int)(cut - text), text));
        text = cut + (*cut == ' ');
    } while (text < end);
    return lines;
}
