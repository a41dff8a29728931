#include "allocator/conf_items.h"

#include <string.h>

static char *without_spaces(Arena *arena, const char *text) {
    char *copy = arena_copy_text(arena, text);
    size_t length = 0;
    for (; *text; text++) {
        if (!strchr(" \t\n\v\f\r", *text)) {
            copy[length++] = *text;
        }
    }
    copy[length] = '\0';
    return copy;
}

static char *end_of_item(char *at) {
    for (int depth = 0; *at && (*at != ',' || depth > 0); at++) {
        depth += (*at == '[') - (*at == ']');
    }
    return at;
}

ConfItemVec conf_items(Arena *arena, const char *conf) {
    ConfItemVec items = {0};
    for (char *at = without_spaces(arena, conf); *at;) {
        char *end = end_of_item(at);
        char *next = *end ? end + 1 : end;
        *end = '\0';
        char *colon = strchr(at, ':');
        if (colon) {
            *colon = '\0';
        }
        VEC_PUSH(arena, &items, (ConfItem){at, colon ? colon + 1 : NULL});
        at = next;
    }
    return items;
}
