#include "render/picture/lettering.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

/* DejaVu Sans is larger and wider than the fonts that browsers use. Scaled by these, it looks as
 * large as they do, and keeps within the widths that labels.h expects. */
#define REGULAR_SCALE 0.95
#define BOLD_SCALE 0.88
/* Vertical text is centred on its anchor, so its baseline lies this share of its size aside. */
#define VERTICAL_OFFSET 0.35

static const Font *font_of(const Pen *pen) {
    return pen->is_bold ? &bold_font : &regular_font;
}

static double font_unit(const Pen *pen) {
    return pen->size * (pen->is_bold ? BOLD_SCALE : REGULAR_SCALE) / font_of(pen)->units_per_em;
}

static int glyph_order(const void *character, const void *glyph) {
    return ORDER(*(const uint32_t *)character, ((const Glyph *)glyph)->character);
}

static const Glyph *next_glyph(const Font *font, const char **at, const char *end) {
    uint32_t character = utf8_next(at, end);
    character = character < ' ' ? ' ' : character;
    const Glyph *glyph =
        bsearch(&character, font->glyphs, font->glyph_count, sizeof *glyph, glyph_order);
    return glyph ? glyph : font->glyphs;
}

double lettering_width(const char *text, const Pen *pen) {
    double advance = 0;
    for (const char *end = text + strlen(text); text < end;) {
        advance += next_glyph(font_of(pen), &text, end)->advance;
    }
    return advance * font_unit(pen);
}

/* `along` the baseline from the anchor, and `above` it. */
static Point place(Point anchor, const Pen *pen, double along, double above) {
    return pen->is_vertical
               ? (Point){anchor.x - pen->size * VERTICAL_OFFSET + above, anchor.y + along}
               : (Point){anchor.x + along, anchor.y - above};
}

Contours lettering_contours(Arena *arena, const char *text, Point anchor, const Pen *pen) {
    static const double shares_before[] = {
        [ALIGN_START] = 0, [ALIGN_MIDDLE] = 0.5, [ALIGN_END] = 1};
    const Font *font = font_of(pen);
    double unit = font_unit(pen);
    double along = -shares_before[pen->align] * lettering_width(text, pen);
    Contours contours = {0};
    for (const char *end = text + strlen(text); text < end;) {
        const Glyph *glyph = next_glyph(font, &text, end);
        for (size_t i = 0; i < glyph->vertex_count; i++) {
            Vertex vertex = font->vertices[glyph->first_vertex + i];
            Point to = place(anchor, pen, along + vertex.x * unit, vertex.y * unit);
            Point control =
                place(anchor, pen, along + vertex.control_x * unit, vertex.control_y * unit);
            VEC_PUSH(arena, &contours, (Corner){vertex.kind, to, control});
        }
        along += glyph->advance * unit;
    }
    return contours;
}
