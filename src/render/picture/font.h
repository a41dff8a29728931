/* The outlines of the letters in a PNG. src/font/extract_glyphs.c takes them from the system's font
 * at build time, so the program neither carries nor parses a font file. */
#ifndef SNAPVIZ_RENDER_PICTURE_FONT_H
#define SNAPVIZ_RENDER_PICTURE_FONT_H

#include <stddef.h>
#include <stdint.h>

typedef enum {
    VERTEX_MOVE,
    VERTEX_LINE,
    VERTEX_CURVE, /* a quadratic one */
} VertexKind;

/* One step along an outline. In a glyph, y runs upwards from the baseline. */
typedef struct {
    int16_t x;
    int16_t y;
    int16_t control_x;
    int16_t control_y;
    uint8_t kind;
} Vertex;

typedef struct {
    uint32_t character;
    uint32_t first_vertex;
    uint16_t vertex_count;
    uint16_t advance;
} Glyph;

typedef struct {
    const Glyph *glyphs; /* by character; the first stands for any that the font lacks */
    size_t glyph_count;
    const Vertex *vertices;
    int units_per_em;
} Font;

extern const Font regular_font;
extern const Font bold_font;

#endif
