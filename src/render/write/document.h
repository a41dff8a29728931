/* Headings, sentences and tables, written once for the terminal, Markdown and HTML. */
#ifndef SNAPVIZ_RENDER_WRITE_DOCUMENT_H
#define SNAPVIZ_RENDER_WRITE_DOCUMENT_H

#include "model/summary.h"
#include "render/write/out.h"

typedef enum {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_FAINT,
    STYLE_BAD,
    STYLE_GOOD,
    STYLE_CAUTION,
} Style;

/* Plain text, unless the output is a terminal that wants colour. */
void document_styled(Out *out, Style style, const char *text);

void document_title(Out *out, const char *text);
void document_heading(Out *out, const char *text);
void document_note(Out *out, const char *text);
void document_warning(Out *out, const char *text);
void document_statement(Out *out, const Statement *finding);

#endif
