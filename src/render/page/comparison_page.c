#include "render/page/comparison_page.h"

#include "base/home.h"
#include "base/text.h"
#include "base/units.h"
#include "compare/module_changes.h"
#include "render/page/page.h"
#include "render/page/statements.h"
#include "render/payload/comparison_payload.h"
#include "render/picture/comparison_picture.h"
#include "render/picture/timeline_picture.h"
#include "render/text/comparison_text.h"
#include "render/text/comparison_words.h"
#include "render/text/module_changes_table.h"
#include "render/write/document.h"
#include "view/flame_diff.h"

enum { TOP_MODULES = 12, TOP_SITES = 30, TOP_SEGMENTS = 12, TIMELINE_HEIGHT = 240 };

static void write_figure(Out *out, const char *name, const Measures *before, const Measures *after,
                         Measure measure) {
    int64_t old = before->bytes[measure];
    int64_t now = after->bytes[measure];
    if (old == UNKNOWN || now == UNKNOWN) {
        figure_of_bytes(out, name, UNKNOWN, "");
    } else {
        figure_of_text(
            out, name, change_text(now - old).text,
            arena_printf(out->arena, "%s → %s", size_text(old).text, size_text(now).text));
    }
}

/* Gives each of the before side's bands the colour of its counterpart, or else an unused one. */
static void share_colors(const Comparison *comparison, Bands *before, const Bands *after) {
    bool is_taken[COLOR_COUNT] = {false};
    bool has_counterpart[SERIES_COLORS + 1] = {false};
    for (size_t i = 0; i < before->bands.count; i++) {
        Band *band = &before->bands.items[i];
        for (size_t j = 0; j < after->bands.count; j++) {
            const Band *other = &after->bands.items[j];
            bool by_match = before->grouping == GROUP_BY_SITE && band->key != NO_INDEX;
            is_taken[other->color] = true;
            if (by_match
                    ? other->key != NO_INDEX && comparison->matches.sites[band->key] == other->key
                    : text_equal(band->name, other->name)) {
                band->color = other->color;
                has_counterpart[i] = true;
            }
        }
    }
    is_taken[CATEGORY_UNKNOWN] = true;
    Color spare = COLOR_OTHER - 1;
    for (size_t i = 0; i < before->bands.count; i++) {
        Band *band = &before->bands.items[i];
        if (has_counterpart[i] || band->color == COLOR_OTHER || band->color < COLOR_FIRST_SERIES) {
            continue;
        }
        /* After the series, the categories' colours are free too, as these bands are no categories.
         */
        while (spare > 0 && is_taken[spare]) {
            spare--;
        }
        band->color = is_taken[spare] ? COLOR_MIXED : spare;
        is_taken[spare] = true;
    }
}

static Grouping shared_grouping(const Comparison *comparison, Grouping wanted) {
    const DeviceStudy *before = comparison->before.device;
    const DeviceStudy *after = comparison->after.device;
    if (wanted != GROUP_BY_DEFAULT || !before || !after) {
        return wanted;
    }
    bool by_category = default_grouping(before) == GROUP_BY_CATEGORY &&
                       default_grouping(after) == GROUP_BY_CATEGORY;
    return by_category ? GROUP_BY_CATEGORY : GROUP_BY_SITE;
}

/* Every folder of `record` has the same file names. More of a path could give away a user's name.
 */
static int parts_to_name(const Comparison *comparison) {
    const char *before = path_tail(comparison->before.input->path, 1);
    return text_equal(before, path_tail(comparison->after.input->path, 1)) ? 2 : 1;
}

/* Notes their axes and scale in the scene. */
static void write_timelines(Out *out, ComparisonScene *scene, const ViewOptions *options) {
    const Comparison *comparison = scene->comparison;
    const ComparedSide *sides[] = {&comparison->before, &comparison->after};
    Bands bands[COUNT_OF(sides)] = {{0}};
    int64_t ceiling = 0;
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        if (sides[i]->device) {
            Holdings blocks = holdings_of_blocks(sides[i]->device);
            bands[i] = bands_new(out->arena, &blocks,
                                 shared_grouping(comparison, options->group_by), sides[i]->moment);
            ceiling = max_i64(ceiling, timeline_ceiling(&blocks));
        }
    }
    scene->top_bytes = timeline_top(ceiling);
    if (bands[0].grouping != GROUP_BY_CATEGORY) {
        share_colors(comparison, &bands[0], &bands[1]);
    }
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        const DeviceStudy *device = sides[i]->device;
        section_open(out, i == 0 ? "before" : "after", i == 0 ? "Before" : "After",
                     path_tail(without_homes(out->arena, side_name(out->arena, sides[i])),
                               parts_to_name(comparison)));
        if (device && events_within(&device->run->workload, device->window) > 0) {
            Holdings blocks = holdings_of_blocks(device);
            scene->axes[i] = axis_new(out->arena, &blocks, true);
            TimelinePicture timeline = {scene->axes[i],   &bands[i],
                                        sides[i]->moment, options->group_by == GROUP_BY_ALLOCATION,
                                        ceiling,          TIMELINE_HEIGHT};
            timeline_picture(&(Picture){out, options->image}, &timeline);
        } else {
            document_note(
                out, "A timeline needs this side's history, and no saved summary on either side.");
        }
        section_close(out);
    }
}

static void write_tables(Out *out, const Comparison *comparison) {
    out_raw(out, "<div class=\"sv-columns\">");
    section_open(out, "measures", "Measures", NULL);
    changed_measures_table(out, comparison);
    section_close(out);
    section_open(out, "categories", "Categories", NULL);
    changed_categories_table(out, comparison);
    section_close(out);
    if (comparison->segments.count > 0) {
        section_open(out, "segments", "Segments", "matched by pool and size");
        changed_segments_table(out, comparison, TOP_SEGMENTS);
        section_close(out);
    }
    section_open(out, "settings", "Allocator settings",
                 comparison->settings.count > 0 ? NULL : "no difference recorded");
    changed_settings_table(out, comparison);
    section_close(out);
    out_raw(out, "</div>\n");
}

static void write_excerpt_note(Out *out, const char *name, const ComparedSide *side) {
    if (side->device) {
        page_excerpt_note(out, name, side->device->summary);
    }
}

static void write_lead(Out *out, const Comparison *comparison, const Statement *verdict) {
    const ComparedSide *before = &comparison->before;
    const ComparedSide *after = &comparison->after;
    page_headline(out, verdict, NULL);
    TextVec warnings = comparison_warnings(out->arena, comparison);
    for (size_t i = 0; i < warnings.count; i++) {
        document_warning(out, warnings.items[i]);
    }
    write_excerpt_note(out, "Before", before);
    write_excerpt_note(out, "After", after);
    if (!comparison_is_fair(comparison)) {
        return; /* the differences would read as savings or costs */
    }
    figures_open(out);
    write_figure(out, "Peak allocated", &before->peak, &after->peak, MEASURE_ALLOCATED);
    write_figure(out, "Peak reserved", &before->peak, &after->peak, MEASURE_RESERVED);
    write_figure(out, "Allocated at the end", &before->end, &after->end, MEASURE_ALLOCATED);
    write_figure(out, "Reserved at the end", &before->end, &after->end, MEASURE_RESERVED);
    figures_close(out);
}

static TextVec linked_sites(Arena *arena, const Comparison *comparison, const Statement *verdict) {
    TextVec sites = {0};
    for (size_t i = 0; i < verdict->sites.count; i++) {
        VEC_PUSH(arena, &sites, verdict->sites.items[i]);
    }
    for (size_t i = 0; i < min_size(comparison->sites.count, TOP_SITES); i++) {
        VEC_PUSH(arena, &sites, comparison->sites.items[i].site.text);
    }
    return sites;
}

void comparison_page(Out *out, const Comparison *comparison, const ViewOptions *options) {
    int parts = parts_to_name(comparison);
    page_open(
        out, options,
        arena_printf(out->arena, "%s → %s",
                     path_tail(without_homes(out->arena, comparison->before.input->path), parts),
                     path_tail(without_homes(out->arena, comparison->after.input->path), parts)));
    out_format(out, "<article class=\"sv-panel\" data-subject=\"%s\">\n",
               comparison_subject(out->arena, comparison));
    Statement verdict = comparison_statement(out->arena, comparison);
    write_lead(out, comparison, &verdict);
    ComparisonScene scene = {comparison, options->frames,
                             linked_sites(out->arena, comparison, &verdict)};
    write_timelines(out, &scene, options);
    changes_caveat(out, comparison);
    if (comparison_has_modules(comparison)) {
        section_open(out, "modules", "Modules", "largest change first");
        changed_modules_table(out, comparison, TOP_MODULES);
        section_close(out);
    }
    if (comparison_has_sites(comparison)) {
        section_open(out, "sites", "Sites", "largest change first");
        changed_sites_table(out, comparison, TOP_SITES);
        section_close(out);
    }
    Arena *scratch = arena_new(out->arena);
    const Flame *flame = flame_of_changes(scratch, comparison, options->frames);
    bool is_fixed = options->image == IMAGE_PNG || flame->nodes.items[FLAME_ROOT].bytes == 0;
    section_open(out, is_fixed ? "fixed" : "changes", "Differential flamegraph",
                 "a box is as wide as the bytes added plus the bytes freed");
    changes_picture(&(Picture){out, options->image}, comparison, flame);
    section_close(out);
    arena_free(scratch);
    write_tables(out, comparison);
    if (!options->is_static) {
        comparison_payload_write(out, &scene);
    }
    out_raw(out, "</article>\n");
    page_close(out, options);
}
