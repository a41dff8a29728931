/* The frame of every page, and the pieces that pages are made of. */
#ifndef SNAPVIZ_RENDER_PAGE_PAGE_H
#define SNAPVIZ_RENDER_PAGE_PAGE_H

#include "render/picture/views.h"

void page_open(Out *out, const ViewOptions *options, const char *default_title);
void page_close(Out *out, const ViewOptions *options);

/* The script finds a section by its name, and replaces its body. `caption` may be NULL. */
void section_open(Out *out, const char *name, const char *title, const char *caption);
void section_close(Out *out);

/* Says so if --from or --to has left events out. `name` is what the sentence is about. */
void page_excerpt_note(Out *out, const char *name, const DeviceSummary *device);

void figures_open(Out *out);
void figure_of_bytes(Out *out, const char *name, int64_t bytes, const char *remark);
void figure_of_text(Out *out, const char *name, const char *value, const char *remark);
void figures_close(Out *out);

#endif
