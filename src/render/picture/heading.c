#include "render/picture/heading.h"

#include "base/numbers.h"
#include "base/text.h"
#include "render/picture/labels.h"
#include "render/write/wrap.h"

#include <math.h>

enum {
    TITLE_SIZE = 21,
    HEADLINE_SIZE = 17,
    NOTE_SIZE = 14,
    PARAGRAPH_GAP = 7,
    PASTE_PADDING = 6,
    MOST_PASTE_LINES = 10,
    /* A name from an input may be of any length, and must not push the picture out of sight. */
    LONGEST_PARAGRAPH = 700,
};

#define LINE_SPACING 1.4
/* Against the widths of labels.h: sentences have many narrow letters, and bold ones are wider. */
#define PROSE_WIDTH 0.94
#define BOLD_WIDTH 1.06

static double draw_indented(Shapes *shapes, Point corner, const char *text, Pen pen) {
    double character =
        CHARACTER_WIDTH * pen.size / TEXT_SIZE * (pen.is_bold ? BOLD_WIDTH : PROSE_WIDTH);
    TextVec lines =
        wrap_lines(shapes->arena, shorten(shapes->arena, text, LONGEST_PARAGRAPH),
                   (size_t)((shapes->width - corner.x) / character), LONG_WORDS_ARE_CUT);
    for (size_t i = 0; i < lines.count; i++) {
        draw_text(shapes, corner.x, corner.y + pen.size, lines.items[i], pen);
        corner.y += round(pen.size * LINE_SPACING);
    }
    return corner.y;
}

double draw_paragraph(Shapes *shapes, double top, const char *text, Pen pen) {
    return draw_indented(shapes, (Point){0, top}, text, pen);
}

static double draw_part(Shapes *shapes, double top, const char *text, Pen pen) {
    return text ? draw_paragraph(shapes, top, text, pen) + PARAGRAPH_GAP : top;
}

/* The box is see-through, so it can go on top once the height of its lines is known. */
static double draw_paste(Shapes *shapes, double top, const TextVec *lines) {
    if (lines->count == 0) {
        return top;
    }
    double bottom = top + PASTE_PADDING;
    for (size_t i = 0; i < min_size(lines->count, MOST_PASTE_LINES); i++) {
        const char *line =
            i + 1 == MOST_PASTE_LINES && lines->count > MOST_PASTE_LINES ? "…" : lines->items[i];
        bottom = draw_indented(shapes, (Point){2 * PASTE_PADDING, bottom}, line,
                               (Pen){.size = NOTE_SIZE, .is_bold = true});
    }
    bottom += PASTE_PADDING;
    draw_box(shapes, (Box){0, top, shapes->width, bottom - top}, (Pen){.opacity = 0.07});
    return bottom + PARAGRAPH_GAP;
}

static double draw_caption(Shapes *shapes, double top, const Heading *heading) {
    if (!heading->caption) {
        return top;
    }
    double y = top + PARAGRAPH_GAP / 2.0;
    draw_rule(shapes, (Point){0, y}, (Point){shapes->width, y}, (Pen){.opacity = 0.2});
    const char *caption = fit_text(shapes->arena, heading->caption, shapes->width * 0.6);
    double room = shapes->width - label_width(caption) * BOLD_WIDTH - REMARK_GAP;
    draw_text(shapes, 0, y + LINE_HEIGHT - 0.5, caption,
              (Pen){.is_bold = true, .remark = fit_name(shapes->arena, heading->subject, room)});
    return y + LINE_HEIGHT * 1.5;
}

static double draw_parts(Shapes *shapes, double top, const Heading *heading) {
    top = draw_part(shapes, top, heading->title, (Pen){.size = TITLE_SIZE, .is_bold = true});
    top = draw_part(shapes, top, heading->headline, (Pen){.size = HEADLINE_SIZE, .is_bold = true});
    for (size_t i = 0; i < heading->notes.count; i++) {
        top = draw_part(shapes, top, heading->notes.items[i], (Pen){.size = NOTE_SIZE});
    }
    return draw_caption(shapes, draw_paste(shapes, top, &heading->paste), heading);
}

double draw_heading(Shapes *shapes, const Heading *heading) {
    Shapes draft = {shapes->arena, shapes->width};
    double height = draw_parts(&draft, 0, heading);
    draw_parts(shapes, -height, heading);
    return height;
}
