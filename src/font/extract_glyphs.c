/* A step of the build, which writes a TrueType font's outlines as the C of render/picture/font.h.
 *
 * Usage: snapviz-glyphs FONT.ttf NAME OUTPUT.c */
#include "render/picture/font.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define STBTT_STATIC
#define STB_TRUETYPE_IMPLEMENTATION
#include <stb_truetype.h>

enum { LARGEST_FONT = 8 << 20, MOST_GLYPHS = 1024 };

/* The whole font would more than double the program's size, so only these are taken. */
static const struct {
    int first;
    int last;
} alphabets[] = {
    {0, 0},           /* no character, which gives the font's empty box */
    {0x20, 0x7e},     /* ASCII */
    {0xa0, 0x17f},    /* the letters of European languages, and µ and × */
    {0x391, 0x3c9},   /* Greek */
    {0x400, 0x45f},   /* Cyrillic */
    {0x2010, 0x2026}, /* dashes, quotation marks and the ellipsis */
    {0x2190, 0x2193}, /* arrows */
    {0x2212, 0x2212}, /* minus */
    {0x2264, 0x2265}, /* ≤ and ≥ */
};

static _Noreturn void fail_on(const char *path) {
    fprintf(stderr, "snapviz-glyphs: cannot use %s\n", path);
    exit(EXIT_FAILURE);
}

static stbtt_fontinfo read_font(const char *path) {
    static unsigned char bytes[LARGEST_FONT];
    stbtt_fontinfo font;
    FILE *file = fopen(path, "rb");
    if (!file || fread(bytes, 1, sizeof bytes, file) == 0 || !stbtt_InitFont(&font, bytes, 0)) {
        fail_on(path);
    }
    fclose(file);
    return font;
}

static Glyph write_vertices(FILE *out, const stbtt_fontinfo *font, int character, uint32_t first) {
    stbtt_vertex *vertices = NULL;
    int count = stbtt_GetCodepointShape(font, character, &vertices);
    for (int i = 0; i < count; i++) {
        const stbtt_vertex *vertex = &vertices[i];
        VertexKind kind = vertex->type == STBTT_vmove   ? VERTEX_MOVE
                          : vertex->type == STBTT_vline ? VERTEX_LINE
                                                        : VERTEX_CURVE;
        fprintf(out, "{%d,%d,%d,%d,%d},\n", vertex->x, vertex->y, vertex->cx, vertex->cy, kind);
    }
    stbtt_FreeShape(font, vertices);
    int advance = 0;
    stbtt_GetCodepointHMetrics(font, character, &advance, NULL);
    return (Glyph){(uint32_t)character, first, (uint16_t)count, (uint16_t)advance};
}

static void write_font(FILE *out, const stbtt_fontinfo *font, const char *name) {
    Glyph glyphs[MOST_GLYPHS];
    size_t count = 0;
    uint32_t vertex_count = 0;
    fputs("#include \"render/picture/font.h\"\nstatic const Vertex vertices[] = {\n", out);
    for (size_t i = 0; i < sizeof alphabets / sizeof *alphabets; i++) {
        for (int character = alphabets[i].first; character <= alphabets[i].last; character++) {
            glyphs[count] = write_vertices(out, font, character, vertex_count);
            vertex_count += glyphs[count++].vertex_count;
        }
    }
    fputs("};\nstatic const Glyph glyphs[] = {\n", out);
    for (size_t i = 0; i < count; i++) {
        fprintf(out, "{%u,%u,%d,%d},\n", glyphs[i].character, glyphs[i].first_vertex,
                glyphs[i].vertex_count, glyphs[i].advance);
    }
    fprintf(out, "};\nconst Font %s = {glyphs, %zu, vertices, %ld};\n", name, count,
            lround(1.0 / stbtt_ScaleForMappingEmToPixels(font, 1)));
}

int main(int argc, char **argv) {
    if (argc != 4) {
        fputs("usage: snapviz-glyphs FONT.ttf NAME OUTPUT.c\n", stderr);
        return EXIT_FAILURE;
    }
    stbtt_fontinfo font = read_font(argv[1]);
    FILE *out = fopen(argv[3], "w");
    if (!out) {
        fail_on(argv[3]);
    }
    write_font(out, &font, argv[2]);
    if (fclose(out) != 0) {
        fail_on(argv[3]);
    }
    return EXIT_SUCCESS;
}
