/* Where a picture goes. In a page it is bare. A file of its own has no page around it, so it gets
 * paper, a margin, and a heading that says what it shows. */
#ifndef SNAPVIZ_RENDER_PICTURE_PICTURE_H
#define SNAPVIZ_RENDER_PICTURE_PICTURE_H

#include "render/picture/heading.h"
#include "render/picture/labels.h"
#include "render/write/out.h"
#include "view/options.h"

/* A file is narrower, so that it can still be read where a chat shows it 800 pixels wide. */
enum { PAGE_PICTURE_WIDTH = 1260, FILE_PICTURE_WIDTH = 950 };

typedef enum {
    PICTURE_IN_PAGE,
    PICTURE_SVG_FILE,
    PICTURE_PNG_FILE,
} PictureForm;

typedef struct {
    Out *out;
    ImageKind image;
    PictureForm form;
    Heading heading; /* for a file */
} Picture;

static inline bool is_file(const Picture *picture) {
    return picture->form != PICTURE_IN_PAGE;
}

/* An empty list, in an arena of its own. */
Shapes *picture_begin(const Picture *picture);
/* Writes the shapes, and frees their arena. */
void picture_finish(const Picture *picture, Shapes *shapes, double height, const char *description);
/* A whole picture that only says something. */
void picture_message(const Picture *picture, const char *message);

#endif
