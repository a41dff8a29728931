/* UTF-8 and plain string helpers. None depends on the locale. */
#ifndef SNAPVIZ_BASE_TEXT_H
#define SNAPVIZ_BASE_TEXT_H

#include "base/vec.h"

#include <stdbool.h>

enum { REPLACEMENT_CHARACTER = 0xfffd, UTF8_MAX_LENGTH = 4 };

/* Decodes one character and advances `*at`. Anything invalid gives REPLACEMENT_CHARACTER. */
uint32_t utf8_next(const char **at, const char *end);
/* Returns the number of bytes written. Surrogates and NUL become REPLACEMENT_CHARACTER. */
size_t utf8_encode(uint32_t character, char *bytes);
void utf8_append(Arena *arena, CharVec *chars, uint32_t character);
size_t utf8_count(const char *text);

static inline bool is_high_surrogate(uint32_t unit) {
    return unit >= 0xd800 && unit < 0xdc00;
}

static inline bool is_low_surrogate(uint32_t unit) {
    return unit >= 0xdc00 && unit < 0xe000;
}

/* Characters that move the cursor, reorder the text around them, or are not allowed in XML. */
static inline bool is_control(uint32_t c) {
    return c < 0x20 || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) ||
           (c >= 0x2066 && c <= 0x2069) || c == 0xfffe || c == 0xffff;
}

static inline bool is_digit(int character) {
    return character >= '0' && character <= '9';
}

/* Reads exactly `digits` hexadecimal digits. */
bool parse_hex(const char *text, size_t digits, uint32_t *value);

bool text_equal(const char *left, const char *right);
bool texts_hold(const TextVec *texts, const char *text);
bool starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);
char *lower_case(Arena *arena, const char *text);
/* `text` itself if it has at most `limit` characters, else its start and an ellipsis. */
const char *shorten(Arena *arena, const char *text, size_t limit);
/* The last `count` parts of a POSIX or Windows path. */
const char *path_tail(const char *path, size_t count);
/* Orders runs of digits by value, so that rank2 comes before rank10. */
int natural_order(const char *left, const char *right);

#endif
