/* The one way that text leaves the program.
 *
 * out_format() takes its format as trusted markup, and escapes every %s for the output's dialect.
 * So text from an input stays text unless someone calls out_raw() on it. Pages are passed
 * around, so the home folders in their text become "~". */
#ifndef SNAPVIZ_RENDER_WRITE_OUT_H
#define SNAPVIZ_RENDER_WRITE_OUT_H

#include "base/vec.h"
#include "render/write/source_lines.h"

#include <inttypes.h>
#include <stdbool.h>

typedef enum {
    DIALECT_TERMINAL,
    DIALECT_HTML, /* and SVG; safe in text and in quoted attributes */
    DIALECT_MARKDOWN,
    DIALECT_JSON, /* inside a quoted string */
    DIALECT_CSV,  /* inside a quoted field */
    DIALECT_FOLDED,
} Dialect;

/* Receives finished output, and fail()s if it cannot take it. */
typedef struct Sink {
    void (*write)(struct Sink *sink, const char *bytes, size_t length);
} Sink;

typedef struct {
    Arena *arena;
    Dialect dialect;
    Sink *sink;        /* NULL to keep everything in `buffer` */
    bool is_page_data; /* JSON that goes into a page */
    bool color;        /* for DIALECT_TERMINAL */
    size_t columns; /* of the terminal; 0 for a file or a pipe, whose bytes must not depend on it */
    const SourceLines *sources; /* NULL without --source */
    CharVec buffer;
} Out;

void out_bytes(Out *out, const void *bytes, size_t length);
void out_raw(Out *out, const char *markup);
void out_text(Out *out, const char *text);
/* Knows printf's %s, %c, %d, %u, %x, %f and %%, with a width, the flags -, 0 and +, and the lengths
 * l, ll and z. %s and %f take a precision. The width of text counts characters, before escaping.
 * %g is for coordinates: at most one decimal, and no exponent. Any other conversion aborts. */
void out_format(Out *out, const char *format, ...) PRINTF_LIKE(2, 3);
void out_base64(Out *out, const void *bytes, size_t length);
void out_spaces(Out *out, size_t count);
void out_flush(Out *out);

#endif
