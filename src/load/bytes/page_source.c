/* PyTorch's pages set `local_files = [{"name": ..., "base64": "<the pickle>"}]` in a script. */
#include "load/bytes/reader.h"

#include <string.h>

enum { NOT_BASE64 = 0xff };

typedef struct {
    Source source;
    Reader *encoded;
    uint8_t values[256];
    uint32_t bits;
    int bit_count;
} PageSource;

static size_t read_base64(Source *source, uint8_t *buffer, size_t size) {
    PageSource *page = (PageSource *)source;
    Reader *encoded = page->encoded;
    size_t count = 0;
    while (count < size && reader_fill(encoded, 1) > 0) {
        uint8_t value = page->values[*encoded->at];
        if (value == NOT_BASE64) {
            break;
        }
        encoded->at++;
        page->bits = page->bits << 6 | value;
        page->bit_count += 6;
        if (page->bit_count >= 8) {
            page->bit_count -= 8;
            buffer[count++] = (uint8_t)(page->bits >> page->bit_count);
        }
    }
    return count;
}

Source *page_source(Arena *arena, Reader *encoded) {
    static const char alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    if (!reader_skip_past(encoded, "local_files") || !reader_skip_past(encoded, "\"base64\"") ||
        !reader_skip_past(encoded, "\"")) {
        refuse(REFUSAL_UNRELATED,
               "this page holds only a picture, not the data behind it; pass the snapshot, "
               "or export the profiler's timeline as .json");
    }
    PageSource *page = NEW(arena, PageSource);
    page->source.read = read_base64;
    page->encoded = encoded;
    memset(page->values, NOT_BASE64, sizeof page->values);
    for (uint8_t value = 0; value < 64; value++) {
        page->values[(uint8_t)alphabet[value]] = value;
    }
    return &page->source;
}
