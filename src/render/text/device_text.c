#include "render/text/device_text.h"

#include "base/text.h"
#include "base/units.h"
#include "render/text/compare_phrases.h"
#include "render/text/headroom.h"
#include "render/text/module_table.h"
#include "render/text/savings_table.h"
#include "render/text/stack_tree.h"
#include "render/text/summary_tables.h"
#include "render/text/text_chart.h"
#include "render/write/document.h"

enum {
    TOP_SITES_ALONE = 20,
    SMALLEST_ROW_FRACTION = 100, /* a site with less is not what anyone is looking for */
};

static const Statement *finding_of_kind(const DeviceSummary *device, FindingKind kind) {
    for (size_t i = 0; i < device->findings.count; i++) {
        if (device->findings.items[i].kind == kind) {
            return &device->findings.items[i];
        }
    }
    return NULL;
}

/* The chart shows the peak before a crash, and the other kinds have their places further down.
 * Where the first finding says what to do, or a better saving does, a saving is only listed. */
static bool goes_on_top(const DeviceSummary *device, const Statement *finding) {
    switch (finding->kind) {
    case FINDING_STEPS:
    case FINDING_ALTERNATIVES:
        return false;
    case FINDING_PEAK:
        return !device_crash(device) || finding == device->findings.items;
    case FINDING_SAVING:
        return finding == finding_of_kind(device, FINDING_SAVING) &&
               !(statement_is_urgent(device->findings.items) && device->findings.items->remedy);
    default:
        return true;
    }
}

/* Where a library has an option against growth, the OOM that the growth caused has given it. */
static bool is_cured_already(const DeviceSummary *device, const Statement *finding) {
    const Statement *first = device->findings.items;
    return (finding->kind == FINDING_LEAK || finding->kind == FINDING_GARBAGE) && first->change &&
           text_equal(first->change, change_rows[CHANGE_FIX_LEAK].name) && first->paste.count > 0;
}

/* Returns the names of the changes that they advise. */
static TextVec write_findings(const DeviceText *text) {
    Arena *arena = text->out->arena;
    const DeviceSummary *device = text->member->device;
    TextVec advised = {0};
    size_t count = 0;
    for (size_t i = 0; i < device->findings.count; i++) {
        Statement finding = device->findings.items[i];
        if (!goes_on_top(device, &device->findings.items[i]) ||
            count++ >= text->limits[PART_FINDINGS]) {
            continue;
        }
        finding.evidence.count -=
            (size_t)clamp_i64(finding.details, 0, (int64_t)finding.evidence.count);
        finding.evidence.count =
            min_size(finding.evidence.count,
                     text->limits[i == 0 ? PART_FIRST_EVIDENCE : PART_LATER_EVIDENCE]);
        if (i > 0 && is_cured_already(device, &finding)) {
            finding.remedy = NULL;
        }
        document_statement(text->out, &finding);
        if (finding.change) {
            VEC_PUSH(arena, &advised, finding.change);
        }
    }
    if (count > text->limits[PART_FINDINGS]) {
        int64_t more = (int64_t)(count - text->limits[PART_FINDINGS]);
        document_note(text->out, arena_printf(arena, "`snapviz report` has %s.",
                                              counted(more, "more finding").text));
    }
    return advised;
}

static void write_chart(const DeviceText *text) {
    const DeviceSummary *device = text->member->device;
    if (device->outline.is_known && device_peak(device) > 0) {
        Dialect dialect = document_verbatim_open(text->out);
        text_chart(text->out, &(TextChart){device, &device->outline, device_peak(device),
                                           text->limits[PART_CHART_ROWS],
                                           text->options->is_wanted ? &device->closeup : NULL});
        document_verbatim_close(text->out, dialect);
    }
}

static const char *totals_sentence(Arena *arena, const DeviceSummary *device) {
    int64_t reserved = device->peak.bytes[MEASURE_RESERVED];
    if (device->events == 0) {
        return arena_printf(arena, "Reserved: %s.", size_text(reserved).text);
    }
    return arena_printf(
        arena, "Allocated: %s at the start, %s at the peak, %s at the end. Reserved: %s%s.",
        size_text(device->start.bytes[MEASURE_ALLOCATED]).text, size_text(device_peak(device)).text,
        size_text(device->end.bytes[MEASURE_ALLOCATED]).text, reserved == UNKNOWN ? "" : "up to ",
        size_text(reserved).text);
}

static void write_figures(const DeviceText *text) {
    Arena *arena = text->out->arena;
    const DeviceSummary *device = text->member->device;
    const char *headroom = headroom_sentence(arena, text->member->input, device);
    const Statement *steps = device_crash(device) ? NULL : finding_of_kind(device, FINDING_STEPS);
    document_note(text->out, arena_printf(arena, "%s%s%s%s%s", totals_sentence(arena, device),
                                          headroom ? " " : "", headroom ? headroom : "",
                                          steps ? " " : "", steps ? steps->text : ""));
}

static size_t sites_worth_a_row(const SiteTotalVec *sites, size_t limit) {
    int64_t total = 0;
    for (size_t i = 0; i < sites->count; i++) {
        total = add_checked(total, sites->items[i].bytes);
    }
    size_t count = 0;
    while (count < min_size(sites->count, limit) &&
           (count == 0 || sites->items[count].bytes >= total / SMALLEST_ROW_FRACTION)) {
        count++;
    }
    /* One more takes no more room than a remainder would. */
    return count + (count + 1 == sites->count);
}

/* The modules' table has the main categories as its columns. */
static void write_holders(const DeviceText *text, const Closeup *moment) {
    const DeviceSummary *device = text->member->device;
    bool has_modules = moment->modules.count > 0 && moment->modules.items[0].name;
    if (device->user_categories.count > 0) {
        categories_table_of(text->out, device, &moment->categories, SIZE_MAX);
    } else if (categories_explain_most(&moment->categories) && !has_modules &&
               text->limits[PART_CATEGORIES] > 0) {
        categories_table_of(text->out, device, &moment->categories, text->limits[PART_CATEGORIES]);
    }
    modules_table(text->out, &moment->modules, text->limits[PART_MODULES]);
    if (device->allocations != UNKNOWN) {
        sites_table(text->out, &moment->sites,
                    sites_worth_a_row(&moment->sites, text->limits[PART_SITES]));
    }
    /* After a crash, the OOM's own evidence says what the recorder would add. */
    if (!device->has_facts && device->savings.count > 0 && !device_crash(device) &&
        text->limits[PART_HINTS] > 0) {
        document_note(text->out, "Under `snapviz record`, modules, variables and batch sizes would "
                                 "be known too.");
    }
}

/* The moment that the headline is about: the OOM that the run died of, else the peak. */
static void write_main_moment(const DeviceText *text) {
    const DeviceSummary *device = text->member->device;
    const Oom *crash = device_crash(device);
    bool shows_crash = crash && device->has_closeup && device->closeup.event == crash->event;
    Closeup peak = {device->peak_event, .sites = device->sites, .categories = device->categories,
                    .modules = device->modules};
    const Closeup *moment = shows_crash ? &device->closeup : &peak;
    const char *heading = shows_crash ? "At the OOM" : "At the peak";
    if (moment->sites.count == 0) {
        return;
    }
    document_heading(text->out, moment->event < 0
                                    ? heading
                                    : arena_printf(text->out->arena, "%s (event %s)", heading,
                                                   count_text(moment->event).text));
    write_holders(text, moment);
}

static void write_chosen_moment(const DeviceText *text) {
    static const char *const titles[] = {
        [GROUP_BY_STREAM] = "Stream", [GROUP_BY_POOL] = "Pool", [GROUP_BY_ALLOCATION] = "Block"};
    Out *out = text->out;
    const DeviceSummary *device = text->member->device;
    const Closeup *closeup = &device->closeup;
    Grouping grouping = text->options->group_by;
    int64_t allocated = closeup->totals.bytes[MEASURE_ALLOCATED];
    int64_t reserved = closeup->totals.bytes[MEASURE_RESERVED];
    const char *beside = reserved == UNKNOWN
                             ? ""
                             : arena_printf(out->arena, ", %s reserved", size_text(reserved).text);
    document_heading(out, arena_printf(out->arena, "At %s: %s allocated%s", closeup->moment_name,
                                       size_text(allocated).text, beside));
    if (grouping == GROUP_BY_DEFAULT) {
        write_holders(text, closeup);
    } else if (grouping == GROUP_BY_CATEGORY) {
        categories_table_of(out, device, &closeup->categories, SIZE_MAX);
    } else if (grouping == GROUP_BY_MODULE) {
        modules_table_alone(out, &closeup->modules);
    } else if (grouping == GROUP_BY_SITE) {
        sites_table(out, &closeup->sites, TOP_SITES_ALONE);
    } else {
        groups_table(out, titles[grouping], &closeup->groups, allocated);
    }
    stack_tree(out, &closeup->stacks);
}

/* After a crash, a lower peak is no proof that a change gets past it. */
static void write_other_help(const DeviceText *text, const TextVec *advised) {
    const DeviceSummary *device = text->member->device;
    const Statement *alternatives = finding_of_kind(device, FINDING_ALTERNATIVES);
    if (alternatives) {
        Statement shown = *alternatives;
        shown.evidence.count = min_size(shown.evidence.count, text->limits[PART_SAVINGS]);
        document_statement(text->out, &shown);
    } else if (!device_crash(device)) {
        savings_list(text->out, device, advised, text->limits[PART_SAVINGS],
                     text->limits[PART_SAVINGS_TO_TYPE]);
    }
}

void device_text_write(const DeviceText *text) {
    Arena *arena = text->out->arena;
    const DeviceSummary *device = text->member->device;
    const char *allocations =
        device->allocations == UNKNOWN
            ? ""
            : arena_printf(arena, ", %s", counted(device->allocations, "allocation").text);
    document_title(
        text->out,
        arena_printf(arena, "%s%s", device_title(arena, text->member->input, device), allocations));
    TextVec advised = write_findings(text);
    write_chart(text);
    write_figures(text);
    (text->options->is_wanted ? write_chosen_moment : write_main_moment)(text);
    write_other_help(text, &advised);
}
