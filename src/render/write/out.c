#include "render/write/out.h"

#include "base/home.h"
#include "base/text.h"
#include "base/units.h"

#include <stdio.h>
#include <string.h>

enum { FLUSH_SIZE = 256 << 10 };

void out_flush(Out *out) {
    if (out->sink && out->buffer.count > 0) {
        out->sink->write(out->sink, out->buffer.items, out->buffer.count);
        out->buffer.count = 0;
    }
}

void out_bytes(Out *out, const void *bytes, size_t length) {
    chars_append(out->arena, &out->buffer, bytes, length);
    if (out->buffer.count >= FLUSH_SIZE) {
        out_flush(out);
    }
}

void out_raw(Out *out, const char *markup) {
    out_bytes(out, markup, strlen(markup));
}

void out_spaces(Out *out, size_t count) {
    while (count-- > 0) {
        out_bytes(out, " ", 1);
    }
}

static const char *html_entity(uint32_t character) {
    switch (character) {
    case '&':
        return "&amp;";
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '"':
        return "&quot;";
    case '\'':
        return "&#39;";
    default:
        return NULL;
    }
}

static bool is_one_of(uint32_t character, const char *set) {
    return character < 0x80 && strchr(set, (int)character) != NULL;
}

static bool is_alphanumeric(char c) {
    return is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

/* `at` points just past the character. Returns false if it can stand as it is. */
static bool escape(Dialect dialect, uint32_t c, const char *start, const char *at,
                   ShortText *escaped) {
    char *text = escaped->text;
    size_t size = sizeof escaped->text;
    if (dialect == DIALECT_JSON) {
        if (c == '"' || c == '\\') {
            return snprintf(text, size, "\\%c", (char)c) > 0;
        }
        return (is_control(c) || c == '<') && snprintf(text, size, "\\u%04x", c) > 0;
    }
    if (is_control(c)) {
        return snprintf(text, size, "%s", is_one_of(c, "\t\n\r") ? " " : "\xef\xbf\xbd") > 0;
    }
    if ((dialect == DIALECT_HTML || (dialect == DIALECT_MARKDOWN && is_one_of(c, "&<>"))) &&
        html_entity(c)) {
        return snprintf(text, size, "%s", html_entity(c)) > 0;
    }
    if (dialect == DIALECT_MARKDOWN) {
        /* An underscore inside a word is no markup, and function names are full of them. */
        bool is_inside_word =
            c == '_' && at - 1 > start && is_alphanumeric(at[-2]) && is_alphanumeric(*at);
        return is_one_of(c, "\\`*_[]|~#!$@") && !is_inside_word &&
               snprintf(text, size, "\\%c", (char)c) > 0;
    }
    if (dialect == DIALECT_CSV && c == '"') {
        return snprintf(text, size, "\"\"") > 0;
    }
    return dialect == DIALECT_FOLDED && c == ';' && snprintf(text, size, ",") > 0;
}

void out_text(Out *out, const char *text) {
    if (out->dialect == DIALECT_HTML || out->is_page_data) {
        text = without_homes(out->arena, text);
    }
    const char *end = text + strlen(text);
    const char *unwritten = text;
    for (const char *at = text; at < end;) {
        if (is_alphanumeric(*at)) {
            at++;
            continue;
        }
        const char *here = at;
        uint32_t character = utf8_next(&at, end);
        ShortText escaped = {"\xef\xbf\xbd"};
        if (character == REPLACEMENT_CHARACTER ||
            escape(out->dialect, character, text, at, &escaped)) {
            out_bytes(out, unwritten, (size_t)(here - unwritten));
            out_raw(out, escaped.text);
            unwritten = at;
        }
    }
    out_bytes(out, unwritten, (size_t)(end - unwritten));
}

void out_base64(Out *out, const void *bytes, size_t length) {
    static const char alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const uint8_t *data = bytes;
    VEC_RESERVE(out->arena, &out->buffer, length / 3 * 4 + 4);
    for (size_t i = 0; i < length; i += 3) {
        size_t left = length - i;
        uint32_t group = (uint32_t)data[i] << 16 | (left > 1 ? (uint32_t)data[i + 1] << 8 : 0) |
                         (left > 2 ? data[i + 2] : 0);
        for (size_t digit = 0; digit < 4; digit++) {
            out->buffer.items[out->buffer.count++] =
                (char)(digit <= left ? alphabet[group >> (18 - 6 * digit) & 63] : '=');
        }
    }
}
