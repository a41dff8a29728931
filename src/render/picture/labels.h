/* How much text fits where. The reader's font is unknown, so widths are estimates. */
#ifndef SNAPVIZ_RENDER_PICTURE_LABELS_H
#define SNAPVIZ_RENDER_PICTURE_LABELS_H

#include "base/arena.h"

/* A generous average for the 12-pixel text, so that labels fit in any font. */
#define CHARACTER_WIDTH 6.9

double label_width(const char *text);
/* `text`, cut to fit `width`. "" if too little would be left. */
const char *fit_text(Arena *arena, const char *text, double width);
/* The same with the cut in the middle, since sites and pools differ mostly at their ends. */
const char *fit_name(Arena *arena, const char *name, double width);

#endif
