#include "render/picture/picture.h"

#include "render/picture/png_painter.h"
#include "render/picture/svg.h"

#include <math.h>

enum { MARGIN = 20 };

Shapes *picture_begin(const Picture *picture) {
    Arena *arena = arena_new(picture->out->arena);
    Shapes *shapes = NEW(arena, Shapes);
    *shapes = (Shapes){arena, is_file(picture) ? FILE_PICTURE_WIDTH : PAGE_PICTURE_WIDTH};
    return shapes;
}

void picture_finish(const Picture *picture, Shapes *shapes, double height,
                    const char *description) {
    SvgFrame frame = {{0, 0, shapes->width, height}, description, picture->image};
    if (is_file(picture)) {
        double above = MARGIN + draw_heading(shapes, &picture->heading);
        frame.bounds =
            (Box){-MARGIN, -above, shapes->width + 2 * MARGIN, ceil(above + height + MARGIN)};
        frame.is_file = true;
    }
    if (picture->form == PICTURE_PNG_FILE) {
        png_write(picture->out, shapes, frame.bounds);
    } else {
        svg_write(picture->out, shapes, &frame);
    }
    arena_free(shapes->arena);
}

void picture_message(const Picture *picture, const char *message) {
    Shapes *shapes = picture_begin(picture);
    double bottom = draw_paragraph(shapes, 4, message, (Pen){.size = TEXT_SIZE});
    picture_finish(picture, shapes, bottom + LINE_HEIGHT, message);
}
