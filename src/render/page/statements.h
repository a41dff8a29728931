/* Findings on a page. What to do comes first, in a box, then the reason; evidence folds away. */
#ifndef SNAPVIZ_RENDER_PAGE_STATEMENTS_H
#define SNAPVIZ_RENDER_PAGE_STATEMENTS_H

#include "model/summary.h"
#include "render/write/out.h"

/* The first thing on a page: the finding's sentence, its first piece of evidence and the rest in a
 * fold, and its remedy. The script offers to draw the `change` of that name, which may be NULL. */
void page_headline(Out *out, const Statement *finding, const char *change);
/* Any other finding. */
void page_finding(Out *out, const Statement *finding, const char *change);

#endif
