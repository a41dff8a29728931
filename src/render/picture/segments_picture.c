#include "render/picture/segments_picture.h"

#include "base/units.h"
#include "render/picture/failed_request.h"
#include "render/picture/legend.h"

#include <math.h>

enum {
    MOST_LANES = 24,
    MOST_SEGMENTS = 60000,
    NARROWEST_SEGMENT = 4,
    SEGMENT_GAP = 3,
    ROW_PITCH = 19,
    THINNEST_ROW_PITCH = 4,
    TALLEST_LANE = 640,
    HEADER_HEIGHT = 30,
};

typedef struct {
    Shapes *shapes;
    Arena *arena;
    const Run *run;
    const Layout *layout;
    const Bands *bands;
    Canvas canvas;
    bool is_file;
    FreeBlock hole; /* to be marked, unless it has no segment */
    Box hole_box;
    size_t segments_left;

    /* The lane being drawn. */
    double top; /* of its next row */
    double pitch;
    Box segment; /* the one being drawn */
    double next_x;
} Map;

static void paint(Map *map, Color color, double from, double to) {
    canvas_fill(&map->canvas, color, (Box){from, map->segment.y, to - from, map->segment.height});
}

static void paint_blocks(Map *map, const LaidSegment *laid) {
    double scale = map->segment.width / (double)max_i64(laid->segment.size, 1);
    double limit = map->segment.x + map->segment.width;
    for (size_t i = 0; i < laid->block_count; i++) {
        const Request *request = request_at(map->run, laid->blocks[i]);
        Placed block = block_of(map->run, laid->blocks[i]);
        double start = map->segment.x + (double)(block.address - laid->segment.address) * scale;
        double end = fmin(start + (double)block.size * scale, limit);
        if (!is_allocated_at(request, map->layout->moment)) {
            paint(map, COLOR_PENDING, start, end);
            continue;
        }
        double rounding = (double)(block.size - request->size) * scale;
        double used_end = rounding >= 0.25 ? fmax(end - rounding, start) : end;
        /* A notch tells one block from the next, where there is room for it. */
        double notch = used_end - start > 6 && used_end == end && end < limit - 0.5 ? 0.7 : 0;
        paint(map, color_of_allocation(map->bands, laid->blocks[i]), start, used_end - notch);
        paint(map, COLOR_ROUNDING, used_end, end);
    }
}

static void draw_segment(Map *map, const LaidSegment *laid, double bytes_per_pixel) {
    double length = fmax(round((double)laid->segment.size / bytes_per_pixel), NARROWEST_SEGMENT);
    double rows = ceil(length / map->shapes->width);
    Box *box = &map->segment;
    box->width = round(length / rows);
    box->height = rows * map->pitch - (map->pitch > 8 ? 3 : 1);
    if (map->next_x + box->width > map->shapes->width) {
        map->next_x = 0;
        box->y = map->top;
        map->top += rows * map->pitch;
    }
    box->x = map->next_x;
    paint(map, COLOR_FREE, box->x, box->x + box->width);
    paint_blocks(map, laid);
    if (laid == map->hole.segment) {
        double scale = box->width / (double)laid->segment.size;
        map->hole_box = (Box){box->x + (double)map->hole.offset * scale, box->y,
                              (double)map->hole.size * scale, box->height};
    }
    map->next_x = rows > 1 ? map->shapes->width : box->x + box->width + SEGMENT_GAP;
}

static void draw_lane_header(Map *map, const Lane *lane, double bytes_per_pixel) {
    const Usage *usage = &lane->usage;
    double y = map->top + HEADER_HEIGHT - 9;
    const char *name = lane_name(map->arena, &lane->segments->segment);
    const char *scale = arena_printf(
        map->arena, "a row is %s", size_text((int64_t)(bytes_per_pixel * map->shapes->width)).text);
    const char *figures = arena_printf(
        map->arena, "%s, %s reserved, %s free, largest free block %s",
        counted((int64_t)lane->segment_count, "segment").text, size_text(usage->reserved).text,
        size_text(usage->free).text, size_text(usage->largest_free).text);
    double room = map->shapes->width - label_width(name) - label_width(scale) - 2 * REMARK_GAP;
    draw_text(map->shapes, 0, y, name,
              (Pen){.is_bold = true, .remark = fit_text(map->arena, figures, room)});
    draw_text(map->shapes, map->shapes->width - 1, y, scale,
              (Pen){.opacity = FAINT, .align = ALIGN_END});
    map->top += HEADER_HEIGHT;
}

/* Many segments earn more rows, and so does a large share of the memory. */
static double lane_scale(const Map *map, const Lane *lane) {
    double count = (double)lane->segment_count;
    double share = (double)lane->usage.reserved / (double)max_i64(map->layout->usage.reserved, 1);
    double rows = fmax(ceil(fmin(sqrt(count) * 0.4, 14) + share * 4 * fmin(count, 3) / 3), 1);
    double pixels =
        fmax(rows * map->shapes->width * 0.96 - count * SEGMENT_GAP, count * NARROWEST_SEGMENT);
    double scale = fmax((double)lane->usage.reserved / pixels, 1);
    /* The largest segment is made to fill a whole number of rows. */
    double largest_rows = (double)lane->segments[0].segment.size / scale / map->shapes->width;
    double whole_rows = round(largest_rows);
    return whole_rows > 0 && rows > 1 ? scale * largest_rows / whole_rows : scale;
}

static void draw_lane(Map *map, const Lane *lane) {
    size_t count = min_size(lane->segment_count, map->segments_left);
    double bytes_per_pixel = lane_scale(map, lane);
    double crowded_rows = (double)count * (NARROWEST_SEGMENT + SEGMENT_GAP) / map->shapes->width;
    draw_lane_header(map, lane, bytes_per_pixel);
    map->pitch =
        fmax(fmin(floor(TALLEST_LANE / fmax(crowded_rows, 1)), ROW_PITCH), THINNEST_ROW_PITCH);
    map->next_x = map->shapes->width;
    for (size_t i = 0; i < count; i++) {
        draw_segment(map, &lane->segments[i], bytes_per_pixel);
    }
    map->segments_left -= count;
}

static Legend make_legend(const Map *map) {
    const Usage *usage = &map->layout->usage;
    Legend legend = legend_of_bands(map->arena, map->bands, map->is_file);
    const struct {
        const char *name;
        Color color;
        int64_t bytes;
    } states[] = {{"rounding", COLOR_ROUNDING, usage->rounding},
                  {"pending free", COLOR_PENDING, usage->pending},
                  {"free", COLOR_FREE, usage->free}};
    for (size_t i = 0; i < COUNT_OF(states); i++) {
        VEC_PUSH(map->arena, &legend,
                 (LegendItem){states[i].name, palette_pen(states[i].color),
                              .figure = legend_figure(map->arena, states[i].bytes)});
    }
    return legend;
}

/* The headline counts what the device had free too, so the map's figure alone would contradict it.
 */
static void draw_free_at_oom(Map *map, const Oom *oom) {
    if (oom->cached_free == UNKNOWN || oom->device_free == UNKNOWN) {
        return;
    }
    draw_text(map->shapes, 0, map->top + LINE_HEIGHT - 6,
              arena_printf(map->arena,
                           "At this OOM %s was free: %s in these segments and %s on the device.",
                           size_text(oom->cached_free + oom->device_free).text,
                           size_text(oom->cached_free).text, size_text(oom->device_free).text),
              (Pen){0});
    map->top += LINE_HEIGHT;
}

static void draw_totals(Map *map) {
    const Usage *usage = &map->layout->usage;
    draw_text(map->shapes, 0, map->top + LINE_HEIGHT - 6,
              arena_printf(map->arena,
                           "%s reserved in %s, of which %s is used; the largest free block is %s.",
                           size_text(usage->reserved).text,
                           counted((int64_t)map->layout->segments.count, "segment").text,
                           size_text(usage->used).text, size_text(usage->largest_free).text),
              (Pen){0});
    Legend legend = make_legend(map);
    map->top = legend_flow(map->shapes, &legend, (Point){0, map->top + LINE_HEIGHT}) + 6;
}

static void draw_lanes(Map *map) {
    const Layout *layout = map->layout;
    for (size_t i = 0; i < min_size(layout->lanes.count, MOST_LANES) && map->segments_left > 0;
         i++) {
        draw_lane(map, &layout->lanes.items[i]);
    }
    draw_canvas(map->shapes, map->canvas, (Box){0, 0, map->shapes->width, map->top}, (Pen){0});
    if (map->hole_box.width > 0) {
        draw_hole_frame(map->shapes, map->hole_box);
    }
    size_t undrawn = layout->segments.count - (MOST_SEGMENTS - map->segments_left);
    if (undrawn > 0) {
        map->top += HEADER_HEIGHT;
        draw_text(map->shapes, 0, map->top - 9,
                  arena_printf(map->arena, "Not drawn, but counted in the totals: %s.",
                               counted((int64_t)undrawn, "more segment").text),
                  (Pen){.opacity = FAINT});
    }
}

static const Oom *oom_at(const DeviceSummary *device, Moment moment) {
    for (size_t i = 0; i < device->ooms.count; i++) {
        if (device->ooms.items[i].event == moment) {
            return &device->ooms.items[i];
        }
    }
    return NULL;
}

void segments_picture(const Picture *picture, const DeviceStudy *device, const Layout *layout,
                      const Bands *bands) {
    Shapes *shapes = picture_begin(picture);
    Map map = {shapes,
               shapes->arena,
               device->run,
               layout,
               bands,
               {.arena = shapes->arena},
               .is_file = is_file(picture),
               .segments_left = MOST_SEGMENTS};
    const Oom *oom = oom_at(device->summary, layout->moment);
    if (oom) {
        map.hole = largest_free_block(device->run, layout);
        map.top = draw_failed_request(shapes, &(OomScene){device, bands, oom, map.hole}, 0);
        draw_free_at_oom(&map, oom);
    }
    draw_totals(&map);
    draw_lanes(&map);
    picture_finish(picture, shapes, map.top, "How blocks fill the segments");
}
