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
/* As text or Markdown. render/page/statements.h has it for a page. */
void document_statement(Out *out, const Statement *finding);
/* Lines to type, indented and never wrapped; as code in Markdown and HTML. */
void document_paste(Out *out, const TextVec *lines);
/* An entry of a list that the lines to type for it follow. document_list_close() ends the list. */
void document_entry(Out *out, const char *text, const TextVec *lines);
void document_list_close(Out *out);
/* A line of a log, with a styled label. Only a terminal wraps it, so that a file can be grepped. */
void document_line(Out *out, Style style, const char *label, const char *text);

/* What lies between is folded away in Markdown, and plain to see in a terminal. */
void document_fold_open(Out *out, const char *title);
void document_fold_close(Out *out);

/* What lies between is laid out by character, and escaped as for a terminal. No line there may
 * start with text from an input, which could close Markdown's fence. */
Dialect document_verbatim_open(Out *out);
void document_verbatim_close(Out *out, Dialect outer);

#endif
