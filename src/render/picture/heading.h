/* The words above a picture that stands alone, from which a stranger can tell the finding. */
#ifndef SNAPVIZ_RENDER_PICTURE_HEADING_H
#define SNAPVIZ_RENDER_PICTURE_HEADING_H

#include "render/picture/shapes.h"

/* Any part may be missing. */
typedef struct {
    const char *title; /* the user's */
    const char *headline;
    TextVec notes;       /* what to do, or why to doubt the picture */
    TextVec paste;       /* the lines to type */
    const char *caption; /* what is drawn */
    const char *subject; /* the file and device */
} Heading;

/* Draws it above the picture, which starts at 0, and returns its height. */
double draw_heading(Shapes *shapes, const Heading *heading);
/* Wraps the text to the picture's width, and returns where it ends. The pen must have a size. */
double draw_paragraph(Shapes *shapes, double top, const char *text, Pen pen);

#endif
