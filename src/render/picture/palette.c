#include "render/picture/palette.h"

#include "base/text.h"

/* The categories keep the hues of PyTorch's own picture, shifted so that neighbours also differ in
 * lightness and survive red-green colour blindness. */
static const char *const colors[COLOR_COUNT] = {
    [CATEGORY_PARAMETER] = "#12876a",
    [CATEGORY_OPTIMIZER_STATE] = "#e8b023",
    [CATEGORY_INPUT] = "#4d5566",
    [CATEGORY_TEMPORARY] = "#b79ce6",
    [CATEGORY_ACTIVATION] = "#dd5a34",
    [CATEGORY_GRADIENT] = "#3263cf",
    [CATEGORY_AUTOGRAD_DETAIL] = "#7fc0ee",
    [CATEGORY_UNKNOWN] = "#949ca9",
    [CATEGORY_AUTOCAST_COPY] = "#7fd1ae",
    [CATEGORY_KV_CACHE] = "#6a58b0",
    [CATEGORY_WORKSPACE] = "#8c6239",
    [CATEGORY_LEAK] = "#a3195b",
    [COLOR_FIRST_SERIES] = "#3a7ab8",
    "#f0923c",
    "#3fae9d",
    "#a8477a",
    "#e2cc62",
    "#6a58b0",
    "#93d0e8",
    "#8c6239",
    "#f2a7b8",
    "#7f9a38",
    [COLOR_OTHER] = "#bcc2cc",
    [COLOR_MIXED] = "#a9b1bf",
    [COLOR_PENDING] = "#ee2fb0",
    [COLOR_ROUNDING] = "#00c4d6",
    [COLOR_FREE] = "#8a93a3",
    [COLOR_ADDED] = "#e2622b",
    [COLOR_REMOVED] = "#2f86d6",
};

const char *color_hex(Color color) {
    return colors[color];
}

double color_opacity(Color color) {
    return color == COLOR_FREE ? 0.2 : 1;
}

Rgb rgb_of_hex(const char *hex) {
    uint32_t value = 0;
    parse_hex(hex + 1, 6, &value);
    return (Rgb){{(uint8_t)(value >> 16), (uint8_t)(value >> 8), (uint8_t)value}};
}
