#include "base/text.h"

#include "base/numbers.h"

#include <string.h>

static bool is_continuation(char byte) {
    return ((unsigned char)byte & 0xc0) == 0x80;
}

static bool is_encodable(uint32_t character) {
    return character != 0 && character <= 0x10ffff && !is_high_surrogate(character) &&
           !is_low_surrogate(character);
}

uint32_t utf8_next(const char **at, const char *end) {
    static const uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    uint32_t lead = (unsigned char)*(*at)++;
    if (lead < 0x80) {
        return lead;
    }
    if (lead < 0xc0 || lead >= 0xf8) {
        return REPLACEMENT_CHARACTER;
    }
    int extra = 1 + (lead >= 0xe0) + (lead >= 0xf0);
    uint32_t character = lead & (0x3fU >> extra);
    for (int i = 0; i < extra; i++) {
        if (*at == end || !is_continuation(**at)) {
            return REPLACEMENT_CHARACTER;
        }
        character = character << 6 | ((unsigned char)*(*at)++ & 0x3f);
    }
    bool valid = character >= smallest[extra] && is_encodable(character);
    return valid ? character : REPLACEMENT_CHARACTER;
}

size_t utf8_encode(uint32_t character, char *bytes) {
    static const uint32_t lead_bits[] = {0, 0xc0, 0xe0, 0xf0};
    if (!is_encodable(character)) {
        character = REPLACEMENT_CHARACTER;
    }
    size_t extra = (size_t)(character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    for (size_t i = extra; i > 0; i--, character >>= 6) {
        bytes[i] = (char)(0x80 | (character & 0x3f));
    }
    bytes[0] = (char)(lead_bits[extra] | character);
    return extra + 1;
}

void utf8_append(Arena *arena, CharVec *chars, uint32_t character) {
    VEC_RESERVE(arena, chars, UTF8_MAX_LENGTH);
    chars->count += utf8_encode(character, chars->items + chars->count);
}

size_t utf8_count(const char *text) {
    size_t count = 0;
    for (; *text; text++) {
        count += !is_continuation(*text);
    }
    return count;
}

bool parse_hex(const char *text, size_t digits, uint32_t *value) {
    *value = 0;
    for (size_t i = 0; i < digits; i++) {
        int letter = text[i] | 0x20;
        if (!is_digit(text[i]) && (letter < 'a' || letter > 'f')) {
            return false;
        }
        *value = *value * 16 + (uint32_t)(is_digit(text[i]) ? text[i] - '0' : letter - 'a' + 10);
    }
    return true;
}

bool text_equal(const char *left, const char *right) {
    return strcmp(left, right) == 0;
}

bool texts_hold(const TextVec *texts, const char *text) {
    for (size_t i = 0; i < texts->count; i++) {
        if (text_equal(texts->items[i], text)) {
            return true;
        }
    }
    return false;
}

bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *text, const char *suffix) {
    size_t length = strlen(text);
    size_t suffix_length = strlen(suffix);
    return length >= suffix_length && text_equal(text + length - suffix_length, suffix);
}

char *lower_case(Arena *arena, const char *text) {
    char *copy = arena_copy_text(arena, text);
    for (char *at = copy; *at; at++) {
        if (*at >= 'A' && *at <= 'Z') {
            *at = (char)(*at - 'A' + 'a');
        }
    }
    return copy;
}

const char *shorten(Arena *arena, const char *text, size_t limit) {
    size_t count = 0;
    const char *cut = text;
    for (const char *at = text; *at; at++) {
        if (is_continuation(*at)) {
            continue;
        }
        if (++count > limit) {
            return arena_printf(arena, "%.*s…", (int)(cut - text), text);
        }
        cut = at;
    }
    return text;
}

const char *path_tail(const char *path, size_t count) {
    for (const char *at = path + strlen(path); at > path; at--) {
        if ((at[-1] == '/' || at[-1] == '\\') && --count == 0) {
            return at;
        }
    }
    return path;
}

/* Compares the numbers at the start of both texts and steps over them. */
static int number_order(const char **left, const char **right) {
    *left += strspn(*left, "0");
    *right += strspn(*right, "0");
    size_t left_digits = strspn(*left, "0123456789");
    size_t right_digits = strspn(*right, "0123456789");
    int order = ORDER(left_digits, right_digits);
    if (order == 0) {
        order = strncmp(*left, *right, left_digits);
    }
    *left += left_digits;
    *right += right_digits;
    return order;
}

int natural_order(const char *left, const char *right) {
    const char *a = left;
    const char *b = right;
    while (*a || *b) {
        int order = 0;
        if (is_digit(*a) && is_digit(*b)) {
            order = number_order(&a, &b);
        } else {
            order = (unsigned char)*a++ - (unsigned char)*b++;
        }
        if (order != 0) {
            return order;
        }
    }
    return strcmp(left, right);
}
