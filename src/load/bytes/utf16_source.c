/* Windows PowerShell writes redirected output as UTF-16. */
#include "base/text.h"
#include "load/bytes/reader.h"

typedef struct {
    Source source;
    Reader *encoded;
    bool big_endian;
} Utf16Source;

static uint32_t peek_unit(const Utf16Source *text) {
    const uint8_t *at = text->encoded->at;
    return text->big_endian ? (uint32_t)at[0] << 8 | at[1] : (uint32_t)at[1] << 8 | at[0];
}

static uint32_t take_character(Utf16Source *text) {
    Reader *encoded = text->encoded;
    uint32_t unit = peek_unit(text);
    encoded->at += 2;
    if (is_high_surrogate(unit) && reader_fill(encoded, 2) >= 2 &&
        is_low_surrogate(peek_unit(text))) {
        unit = 0x10000 + ((unit - 0xd800) << 10) + (peek_unit(text) - 0xdc00);
        encoded->at += 2;
    }
    return unit;
}

static size_t read_utf16(Source *source, uint8_t *buffer, size_t size) {
    Utf16Source *text = (Utf16Source *)source;
    size_t count = 0;
    while (size - count >= UTF8_MAX_LENGTH && reader_fill(text->encoded, 2) >= 2) {
        count += utf8_encode(take_character(text), (char *)buffer + count);
    }
    return count;
}

Source *utf16_source(Arena *arena, Reader *encoded, bool big_endian) {
    Utf16Source *text = NEW(arena, Utf16Source);
    *text = (Utf16Source){{read_utf16}, encoded, big_endian};
    return &text->source;
}
