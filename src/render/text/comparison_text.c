#include "render/text/comparison_text.h"
#include "render/text/module_changes_table.h"

#include "base/text.h"
#include "base/units.h"
#include "render/text/comparison_words.h"
#include "render/text/prose.h"
#include "render/text/text_chart.h"
#include "render/write/document.h"
#include "render/write/table.h"
#include "view/outline.h"

enum { TOP_SITES = 12, TOP_SEGMENTS = 5, MOST_SETTINGS = 20, CHART_ROWS = 4 };

static const char *const measure_titles[] = {"Measure", ">Before", ">After", ">Change"};

static void add_measures(Table *table, const char *when, const Measures *before,
                         const Measures *after) {
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++) {
        if (before->bytes[measure] != UNKNOWN || after->bytes[measure] != UNKNOWN) {
            table_text(table,
                       arena_printf(table->out->arena, "%s, %s", when, measure_name(measure)));
            table_change(table, before->bytes[measure], after->bytes[measure]);
        }
    }
}

static void add_peak(Table *table, const ComparedSide *side, Measure measure) {
    int64_t bytes = side->peak.bytes[measure];
    if (side->shortfall != SHORTFALL_NONE && bytes != UNKNOWN) {
        table_bytes_at_least(table, bytes);
    } else {
        table_bytes(table, bytes);
    }
}

static void add_peaks(Table *table, const Comparison *comparison, Measure measure) {
    int64_t before = comparison->before.peak.bytes[measure];
    int64_t after = comparison->after.peak.bytes[measure];
    if (before == UNKNOWN && after == UNKNOWN) {
        return;
    }
    table_text(table, arena_printf(table->out->arena, "peak, %s", measure_name(measure)));
    add_peak(table, &comparison->before, measure);
    add_peak(table, &comparison->after, measure);
    bool is_known = before != UNKNOWN && after != UNKNOWN && comparison_is_fair(comparison);
    table_difference(table, is_known ? after - before : UNKNOWN);
}

static bool is_elsewhere(const ComparedSide *side) {
    return side->device && side->moment != side->device->peak_moment &&
           side->moment != side->device->window.last;
}

void changed_measures_table(Out *out, const Comparison *comparison) {
    const ComparedSide *before = &comparison->before;
    const ComparedSide *after = &comparison->after;
    Table table = TABLE(out, measure_titles);
    if (is_elsewhere(before) || is_elsewhere(after)) {
        add_measures(&table, "chosen moment", &before->at, &after->at);
    }
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++) {
        add_peaks(&table, comparison, measure);
    }
    add_measures(&table, "end", &before->end, &after->end);
    table_write(&table);
}

void changed_sites_table(Out *out, const Comparison *comparison, size_t limit) {
    static const char *const titles[] = {">Before", ">After", ">Change", "Site"};
    Table table = TABLE(out, titles);
    SiteChange rest = {0};
    int64_t rest_count = 0;
    for (size_t i = 0; i < comparison->sites.count; i++) {
        const SiteChange *change = &comparison->sites.items[i];
        if (i < limit && change->before != change->after) {
            table_change(&table, change->before, change->after);
            table_site(&table, change->site.text);
        } else {
            rest.before += change->before;
            rest.after += change->after;
            rest_count++;
        }
    }
    if (rest_count > 0) {
        bool any_changed =
            comparison->sites.count > limit &&
            comparison->sites.items[limit].before != comparison->sites.items[limit].after;
        table.ends_with_remainder = true;
        table_change(&table, rest.before, rest.after);
        table_text(&table, counted(rest_count, any_changed ? "other site" : "unchanged site").text);
    }
    table_write(&table);
}

static bool uses_category(const ComparedSide *side, const char *name) {
    return side->device && texts_hold(&side->device->summary->user_categories, name);
}

void changed_categories_table(Out *out, const Comparison *comparison) {
    const DeviceStudy *device = comparison->after.device;
    bool is_inferred = !device || device->summary->categories_inferred;
    const char *const titles[] = {">Before", ">After", ">Change",
                                  is_inferred ? "Category (inferred)" : "Category"};
    Table table = TABLE(out, titles);
    for (size_t i = 0; i < comparison->categories.count; i++) {
        const NamedChange *change = &comparison->categories.items[i];
        if (change->before != 0 || change->after != 0 ||
            uses_category(&comparison->before, change->name) ||
            uses_category(&comparison->after, change->name)) {
            table_change(&table, change->before, change->after);
            table_text(&table, category_phrase(change->name));
        }
    }
    table_write(&table);
}

void changed_segments_table(Out *out, const Comparison *comparison, size_t limit) {
    static const char *const titles[] = {"Segments on one side only", ">Count", ">Total"};
    Table table = TABLE(out, titles);
    for (size_t i = 0; i < min_size(comparison->segments.count, limit); i++) {
        const SegmentChange *change = &comparison->segments.items[i];
        int64_t extra = change->count_after - change->count_before;
        table_text(&table,
                   arena_printf(out->arena, "only %s: %s, %s pool", extra > 0 ? "after" : "before",
                                size_text(change->size).text, change->small ? "small" : "large"));
        table_count(&table, extra > 0 ? extra : -extra);
        table_difference(&table, extra * change->size);
    }
    int64_t count = 0;
    int64_t bytes = 0;
    for (size_t i = limit; i < comparison->segments.count; i++) {
        const SegmentChange *change = &comparison->segments.items[i];
        int64_t extra = change->count_after - change->count_before;
        count += extra > 0 ? extra : -extra;
        bytes += extra * change->size;
    }
    if (count > 0) {
        table.ends_with_remainder = true;
        table_text(&table, "other sizes");
        table_count(&table, count);
        table_difference(&table, bytes);
    }
    table_write(&table);
}

void changed_settings_table(Out *out, const Comparison *comparison) {
    static const char *const titles[] = {"Allocator setting", "Before", "After"};
    Table table = TABLE(out, titles);
    for (size_t i = 0; i < min_size(comparison->settings.count, MOST_SETTINGS); i++) {
        const SettingChange *change = &comparison->settings.items[i];
        table_text(&table, change->name);
        table_text(&table, change->before ? change->before : "not recorded");
        table_text(&table, change->after ? change->after : "not recorded");
    }
    table_write(&table);
}

void changes_caveat(Out *out, const Comparison *comparison) {
    if (!comparison_is_fair(comparison)) {
        document_note(out, arena_printf(out->arena,
                                        "The tables set what was recorded side by side. Their "
                                        "changes are not savings or costs, since %s.",
                                        leak_skews_peaks(comparison)
                                            ? "a leak grows for as long as it runs"
                                            : "part of a run is missing"));
    }
}

static void short_table(Out *out, const Comparison *comparison) {
    const ComparedSide *before = &comparison->before;
    const ComparedSide *after = &comparison->after;
    Table table = TABLE(out, measure_titles);
    add_peaks(&table, comparison, MEASURE_ALLOCATED);
    add_peaks(&table, comparison, MEASURE_RESERVED);
    if (!before->crash && !after->crash) {
        table_text(&table, "end, allocated");
        table_change(&table, before->end.bytes[MEASURE_ALLOCATED],
                     after->end.bytes[MEASURE_ALLOCATED]);
    }
    table_write(&table);
}

static bool has_events(const ComparedSide *side) {
    return side->device && events_within(&side->device->run->workload, side->device->window) > 0;
}

static void write_chart(Out *out, const char *name, const ComparedSide *side, int64_t ceiling) {
    out_format(out, "%s%s\n", name, has_events(side) ? "" : ": no events to draw");
    if (has_events(side)) {
        Outline outline = outline_of(side->device);
        text_chart(out, &(TextChart){side->device->summary, &outline, ceiling, CHART_ROWS});
    }
}

/* Both on one scale. */
static void write_charts(Out *out, const Comparison *comparison) {
    if (!has_events(&comparison->before) && !has_events(&comparison->after)) {
        return;
    }
    int64_t ceiling = max_i64(comparison->before.peak.bytes[MEASURE_ALLOCATED],
                              comparison->after.peak.bytes[MEASURE_ALLOCATED]);
    Dialect dialect = document_verbatim_open(out);
    write_chart(out, "Before", &comparison->before, ceiling);
    write_chart(out, "After", &comparison->after, ceiling);
    document_verbatim_close(out, dialect);
}

void comparison_text(Out *out, const Comparison *comparison) {
    Arena *arena = out->arena;
    document_title(out,
                   arena_printf(arena, "GPU memory: %s → %s", side_name(arena, &comparison->before),
                                side_name(arena, &comparison->after)));
    Statement verdict = comparison_statement(arena, comparison);
    document_statement(out, &verdict);
    TextVec warnings = comparison_warnings(arena, comparison);
    for (size_t i = 0; i < warnings.count; i++) {
        document_warning(out, warnings.items[i]);
    }
    if (out->dialect == DIALECT_MARKDOWN) {
        short_table(out, comparison);
    }
    write_charts(out, comparison);
    document_fold_open(out, "Measures, sites, categories and segments");
    changes_caveat(out, comparison);
    changed_measures_table(out, comparison);
    changed_modules_table(out, comparison, TOP_SITES);
    if (comparison_has_sites(comparison)) {
        changed_sites_table(out, comparison, TOP_SITES);
    }
    changed_categories_table(out, comparison);
    changed_segments_table(out, comparison, TOP_SEGMENTS);
    changed_settings_table(out, comparison);
    document_fold_close(out);
}
