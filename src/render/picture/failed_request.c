#include "render/picture/failed_request.h"

#include "base/units.h"
#include "render/picture/labels.h"

#include <math.h>

enum { BAR_HEIGHT = 22, LABEL_SIZE = 13, BAR_GAP = 4 };

/* The longer of the two bars takes the middle of the width. This share on each side is left for the
 * blocks around the hole. */
#define SURROUNDINGS 0.12

static int64_t offset_of(const Run *run, const LaidSegment *laid, size_t block) {
    return block < laid->block_count
               ? (int64_t)(block_of(run, laid->blocks[block]).address - laid->segment.address)
               : laid->segment.size;
}

FreeBlock largest_free_block(const Run *run, const Layout *layout) {
    FreeBlock largest = {0};
    for (size_t i = 0; i < layout->segments.count; i++) {
        const LaidSegment *laid = &layout->segments.items[i];
        int64_t free_from = 0;
        for (size_t block = 0; block <= laid->block_count; block++) {
            int64_t offset = offset_of(run, laid, block);
            if (offset - free_from > largest.size) {
                largest = (FreeBlock){laid, free_from, offset - free_from};
            }
            if (block < laid->block_count) {
                free_from = offset + block_of(run, laid->blocks[block]).size;
            }
        }
    }
    return largest;
}

void draw_hole_frame(Shapes *shapes, Box box) {
    double right = box.x + box.width;
    double bottom = box.y + box.height;
    Point corners[] = {
        {box.x, box.y}, {right, box.y}, {right, bottom}, {box.x, bottom}, {box.x, box.y}};
    draw_line(shapes, path_through(shapes->arena, corners, COUNT_OF(corners)),
              (Pen){.thickness = 1.5, .dashes = {4, 2}});
}

/* The site that holds the most of the hole's segment, which cannot be given back while it does. */
static SiteTotal main_holder(Arena *arena, const OomScene *failed) {
    const Attribution *attribution = failed->device->study->attribution;
    const Run *run = failed->device->run;
    const LaidSegment *laid = failed->hole.segment;
    int64_t *held = NEW_ARRAY(arena, int64_t, attribution->sites.count);
    SiteTotal holder = {0};
    for (size_t i = 0; i < laid->block_count; i++) {
        SiteId site = site_of(attribution, request_at(run, laid->blocks[i]));
        held[site] += block_of(run, laid->blocks[i]).size;
        if (held[site] > holder.bytes) {
            holder = (SiteTotal){site_at(attribution, site), held[site]};
        }
    }
    return holder;
}

static const char *hole_remark(Arena *arena, const OomScene *failed) {
    const Segment *segment = &failed->hole.segment->segment;
    if (failed->hole.size >= failed->oom->size) {
        return arena_printf(arena, "not open to this request (%s)", lane_name(arena, segment));
    }
    SiteTotal holder = main_holder(arena, failed);
    if (holder.bytes == 0) {
        return arena_printf(arena, "a whole segment (%s)", lane_name(arena, segment));
    }
    /* An expandable segment gives back its free pages whatever else it holds. */
    return arena_printf(arena, "its segment %s %s from %s",
                        segment->expandable ? "holds" : "is pinned by",
                        size_text(holder.bytes).text, holder.site.text);
}

/* The part of a bar between two positions that lies within the picture. */
static Box bar_between(const Shapes *shapes, double left, double right, double top) {
    left = fmax(left, 0);
    return (Box){left, top, fmin(right, shapes->width) - left, BAR_HEIGHT};
}

static void draw_segment(Shapes *shapes, const OomScene *failed, Box hole, double scale) {
    const Run *run = failed->device->run;
    const LaidSegment *laid = failed->hole.segment;
    double origin = hole.x - (double)failed->hole.offset * scale;
    Box whole = bar_between(shapes, origin, origin + (double)laid->segment.size * scale, hole.y);
    Canvas canvas = {.arena = shapes->arena};
    canvas_fill(&canvas, COLOR_FREE, whole);
    for (size_t i = 0; i < laid->block_count; i++) {
        double left = origin + (double)offset_of(run, laid, i) * scale;
        double width = (double)block_of(run, laid->blocks[i]).size * scale;
        /* A block too small to see may be the very one that pins the segment. */
        canvas_fill(&canvas, color_of_allocation(failed->bands, laid->blocks[i]),
                    bar_between(shapes, left, left + fmax(width, 1), hole.y));
    }
    draw_canvas(shapes, canvas, whole, (Pen){0});
    draw_hole_frame(shapes, hole);
}

static void draw_label(Shapes *shapes, Point at, const char *label, const char *remark,
                       const char *color) {
    double room = (shapes->width - at.x) * TEXT_SIZE / LABEL_SIZE - label_width(label) - REMARK_GAP;
    draw_text(shapes, at.x, at.y, label,
              (Pen){color, .size = LABEL_SIZE, .is_bold = true,
                    .remark = fit_name(shapes->arena, remark, room)});
}

double draw_failed_request(Shapes *shapes, const OomScene *failed, double top) {
    Arena *arena = shapes->arena;
    const Oom *oom = failed->oom;
    double left = round(shapes->width * SURROUNDINGS);
    double scale =
        (shapes->width - 2 * left) / (double)max_i64(max_i64(oom->size, failed->hole.size), 1);
    draw_label(shapes, (Point){left, top + LABEL_SIZE},
               arena_printf(arena, "Failed request: %s", size_text(oom->size).text),
               oom->site.file ? oom->site.text : "", FAILURE_COLOR);
    Box request = {left, top + LINE_HEIGHT, fmax((double)oom->size * scale, 1), BAR_HEIGHT};
    draw_box(shapes, request, (Pen){FAILURE_COLOR});
    Box hole = {left, request.y + BAR_HEIGHT + BAR_GAP, (double)failed->hole.size * scale,
                BAR_HEIGHT};
    if (!failed->hole.segment) {
        draw_label(shapes, (Point){left, hole.y + LABEL_SIZE}, "No block is free", "", NULL);
        return hole.y + BAR_HEIGHT + BAR_GAP;
    }
    draw_segment(shapes, failed, hole, scale);
    double y = hole.y + BAR_HEIGHT + LINE_HEIGHT;
    draw_label(shapes, (Point){left, y},
               arena_printf(arena, "Largest free block: %s", size_text(failed->hole.size).text),
               hole_remark(arena, failed), NULL);
    return y + LINE_HEIGHT;
}
