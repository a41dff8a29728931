#include "render/picture/address_picture.h"

#include "base/ranking.h"
#include "base/units.h"
#include "render/picture/legend.h"
#include "render/picture/plot.h"

#include <math.h>

enum { HEIGHT = 360 };

/* The addresses that any segment ever covered, laid end to end without the gaps between them. */
typedef struct {
    KeyedVec starts;   /* of each covered stretch */
    NumberVec offsets; /* the covered bytes below each stretch */
    int64_t total;
} AddressSpace;

typedef struct {
    Canvas canvas;
    AddressSpace space;
    Sampler sampler;
} Drawing;

static AddressSpace cover_segments(Arena *arena, const DeviceStudy *device) {
    KeyedVec by_address = {0};
    for (uint32_t i = 0; i < device->run->placement.spans.count; i++) {
        const Span *span = &device->run->placement.spans.items[i];
        if (span->born <= device->window.last && span->freed > device->window.first) {
            VEC_PUSH(arena, &by_address, (Keyed){span->segment.address, i});
        }
    }
    keyed_sort(arena, &by_address);
    AddressSpace space = {0};
    uint64_t covered_to = 0;
    for (size_t i = 0; i < by_address.count; i++) {
        const Segment *segment =
            &device->run->placement.spans.items[by_address.items[i].index].segment;
        uint64_t end = segment_end(segment);
        if (i == 0 || segment->address > covered_to) {
            VEC_PUSH(arena, &space.starts, (Keyed){segment->address, 0});
            VEC_PUSH(arena, &space.offsets, space.total);
            covered_to = segment->address;
        }
        if (end > covered_to) {
            space.total = add_checked(space.total, (int64_t)(end - covered_to));
            covered_to = end;
        }
    }
    return space;
}

static void paint(Drawing *drawing, Color color, uint64_t address, int64_t size, Moment from,
                  Moment until) {
    SampleRange columns = sampler_range(&drawing->sampler, from, until);
    if (columns.first >= columns.end) {
        return;
    }
    const AddressSpace *space = &drawing->space;
    size_t above = keyed_lower_bound(&space->starts, address + 1);
    if (above == 0) {
        return;
    }
    double scale = HEIGHT / (double)space->total;
    double offset = (double)space->offsets.items[above - 1] +
                    (double)(address - space->starts.items[above - 1].key);
    double bottom = round(fmin(offset * scale, HEIGHT));
    double top = round(fmin((offset + (double)size) * scale, HEIGHT));
    Box box = {(double)(PLOT_LEFT + columns.first), PLOT_TOP + HEIGHT - top,
               (double)(columns.end - columns.first), top - bottom};
    canvas_fill(&drawing->canvas, color, box);
}

/* The picture has a legend of its own, since the script cannot give it other colours. Returns
 * where that ends. */
static double explain(Shapes *shapes, const Bands *bands) {
    static const char *const lines[] = {
        "Segments are stacked by address, without",
        "the gaps between them. Free space cut",
        "into thin stripes by long-lived blocks",
        "is fragmentation.",
    };
    Legend legend = {0};
    for (size_t i = bands->bands.count; i-- > 0;) {
        const Band *band = &bands->bands.items[i];
        VEC_PUSH(shapes->arena, &legend, (LegendItem){band->name, palette_pen(band->color)});
    }
    VEC_PUSH(shapes->arena, &legend, (LegendItem){"pending free", palette_pen(COLOR_PENDING)});
    VEC_PUSH(shapes->arena, &legend, (LegendItem){"reserved but free", palette_pen(COLOR_FREE)});
    double y = legend_table(shapes, &legend, "", (Point){SIDE_LEFT, 0});
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        y += LINE_HEIGHT;
        draw_text(shapes, SIDE_LEFT, y, lines[i], (Pen){.opacity = FAINT});
    }
    return y + LINE_HEIGHT;
}

static void draw_axes(const Plot *plot) {
    Shapes *shapes = plot->shapes;
    Pen pen = {.opacity = FAINT, .align = ALIGN_END};
    plot_x_axis(plot);
    draw_text(shapes, PLOT_LEFT - 7, PLOT_TOP + 9, size_text(plot->top).text, pen);
    draw_text(shapes, PLOT_LEFT - 7, PLOT_TOP + HEIGHT, "0", pen);
}

void address_picture(const Picture *picture, const DeviceStudy *device, const Axis *axis,
                     const Bands *bands) {
    const Run *run = device->run;
    Shapes *shapes = picture_begin(picture);
    Arena *scratch = shapes->arena;
    Drawing drawing = {{.arena = scratch}, cover_segments(scratch, device), axis_sampler(axis)};
    for (size_t i = 0; i < device->run->placement.spans.count && drawing.space.total > 0; i++) {
        const Span *span = &device->run->placement.spans.items[i];
        paint(&drawing, COLOR_FREE, span->segment.address, span->segment.size, span->born,
              span->freed);
    }
    for (size_t i = 0; i < request_count(run) && drawing.space.total > 0; i++) {
        const Request *request = request_at(run, i);
        /* In a long run most fall between two columns. */
        SampleRange seen = sampler_range(&drawing.sampler, request->born, request->released);
        if (seen.first == seen.end) {
            continue;
        }
        Placed block = block_of(run, i);
        paint(&drawing, color_of_allocation(bands, i), block.address, block.size, request->born,
              request->freed);
        if (request->released > request->freed && request->released - 1 > request->freed) {
            paint(&drawing, COLOR_PENDING, block.address, block.size, request->freed,
                  request->released);
        }
    }
    draw_canvas(shapes, drawing.canvas, (Box){PLOT_LEFT, PLOT_TOP, TIMELINE_COLUMNS, HEIGHT},
                (Pen){.is_data = true});
    Plot plot = {shapes, axis, HEIGHT, drawing.space.total};
    draw_axes(&plot);
    plot_ooms(&plot, &device->summary->ooms);
    double height = fmax(PLOT_TOP + HEIGHT + AXIS_HEIGHT, explain(shapes, bands));
    picture_finish(picture, shapes, height, "Addresses over time");
}
