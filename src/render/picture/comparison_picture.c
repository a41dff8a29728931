#include "render/picture/comparison_picture.h"

#include "base/text.h"
#include "base/units.h"
#include "render/picture/flame_picture.h"
#include "render/picture/views.h"
#include "render/text/comparison_words.h"
#include "view/flame_diff.h"

#include <math.h>
#include <stdlib.h>

enum { BAR_LEFT = 52, BAR_HEIGHT = 18, BAR_PITCH = 23, BAR_LABEL_WIDTH = 300, SECTION_GAP = 12 };

static const char *side_subject(Arena *arena, const ComparedSide *side) {
    return side->device ? picture_subject(arena, side->input, side->device->summary)
                        : path_tail(side->input->path, 1);
}

const char *comparison_subject(Arena *arena, const Comparison *comparison) {
    return arena_printf(arena, "%s → %s", side_subject(arena, &comparison->before),
                        side_subject(arena, &comparison->after));
}

/* One row, for sides that keep their sites but not their stacks. */
static const Flame *flame_of_sites(Arena *arena, const SiteChangeVec *sites) {
    Flame *flame = flame_new(arena, "all changes", UNKNOWN);
    flame->is_differential = true;
    for (size_t i = 0; i < sites->count; i++) {
        const SiteChange *change = &sites->items[i];
        uint32_t nodes[] = {FLAME_ROOT, flame_child(flame, FLAME_ROOT, change->site.text)};
        for (size_t j = 0; j < COUNT_OF(nodes); j++) {
            flame->nodes.items[nodes[j]].before += change->before;
            flame->nodes.items[nodes[j]].after += change->after;
        }
        if (change->after != change->before) {
            flame_add(flame, nodes[1], llabs(change->after - change->before),
                      change->after > change->before ? COLOR_ADDED : COLOR_REMOVED);
        }
    }
    flame_finish(flame);
    return flame;
}

/* What a side did not live to allocate must not read as a saving, or the other's as a cost. */
static double draw_changes(Shapes *shapes, const Comparison *comparison, const Flame *flame,
                           double top) {
    if (flame->nodes.count == 1) {
        flame = flame_of_sites(shapes->arena, &comparison->sites);
    }
    if (flame->nodes.items[FLAME_ROOT].bytes == 0) {
        return draw_paragraph(shapes, top + 4, "No stack holds a different amount.",
                              (Pen){.size = TEXT_SIZE}) +
               SECTION_GAP;
    }
    LegendItem items[] = {
        {comparison->before.crash ? "more after, or not reached before" : "more after",
         palette_pen(COLOR_ADDED)},
        {comparison->after.crash ? "less after, or not reached after" : "less after",
         palette_pen(COLOR_REMOVED)},
        {"some of each", palette_pen(COLOR_MIXED)}};
    return draw_flame(shapes, flame, &(Legend){items, COUNT_OF(items), COUNT_OF(items)}, top);
}

void changes_picture(const Picture *picture, const Comparison *comparison, const Flame *flame) {
    Shapes *shapes = picture_begin(picture);
    double bottom = draw_changes(shapes, comparison, flame, 0);
    picture_finish(picture, shapes, bottom, "What changed, by call stack");
}

static void draw_peak(Shapes *shapes, const ComparedSide *side, const char *name, double scale,
                      double top) {
    int64_t peak = side->peak.bytes[MEASURE_ALLOCATED];
    double width = fmax((double)peak * scale, 1);
    double y = top + BAR_HEIGHT - 5;
    const char *color = side->crash ? FAILURE_COLOR : NULL;
    draw_text(shapes, 0, y, name, (Pen){0});
    draw_box(shapes, (Box){BAR_LEFT, top, width, BAR_HEIGHT},
             (Pen){color ? color : color_hex(COLOR_MIXED)});
    draw_text(shapes, BAR_LEFT + width + 8, y,
              arena_printf(shapes->arena, side->crash ? "ran out of memory; reached %s" : "peak %s",
                           size_text(peak).text),
              (Pen){color, .is_bold = true});
}

static double draw_peaks(Shapes *shapes, const Comparison *comparison) {
    int64_t highest = max_i64(comparison->before.peak.bytes[MEASURE_ALLOCATED],
                              comparison->after.peak.bytes[MEASURE_ALLOCATED]);
    double scale = (shapes->width - BAR_LEFT - BAR_LABEL_WIDTH) / (double)max_i64(highest, 1);
    draw_peak(shapes, &comparison->before, "before", scale, 0);
    draw_peak(shapes, &comparison->after, "after", scale, BAR_PITCH);
    return 2 * BAR_PITCH + SECTION_GAP;
}

static void describe(Arena *arena, Heading *heading, const Comparison *comparison) {
    Statement verdict = comparison_statement(arena, comparison);
    /* The first piece of evidence is the weightiest, such as a leak that a lower peak would hide.
     */
    if (verdict.evidence.count > 0) {
        VEC_PUSH(arena, &heading->notes, verdict.evidence.items[0]);
    }
    TextVec warnings = comparison_warnings(arena, comparison);
    for (size_t i = 0; i < warnings.count; i++) {
        VEC_PUSH(arena, &heading->notes, arena_printf(arena, "Warning: %s.", warnings.items[i]));
    }
    heading->headline = verdict.text;
    heading->caption = "Peaks, and what changed by call stack";
    heading->subject = comparison_subject(arena, comparison);
}

void comparison_picture(const Picture *picture, const Comparison *comparison, FramesMode frames) {
    Shapes *shapes = picture_begin(picture);
    Picture titled = *picture;
    describe(shapes->arena, &titled.heading, comparison);
    const Flame *flame = flame_of_changes(shapes->arena, comparison, frames);
    double bottom = draw_changes(shapes, comparison, flame, draw_peaks(shapes, comparison));
    picture_finish(&titled, shapes, bottom, "What changed between two runs");
}
