#include "render/page/report.h"

#include "base/parallel.h"
#include "base/text.h"
#include "base/units.h"
#include "findings/warnings.h"
#include "render/page/page.h"
#include "render/page/panel.h"
#include "render/picture/fleet_picture.h"
#include "render/text/rank_words.h"
#include "render/text/summary_tables.h"
#include "render/write/document.h"

#include <string.h>

enum { MOST_PANELS = 8, MOST_OVERVIEW_ROWS = 2500, MOST_PROBLEMS = 20 };

typedef struct {
    Urgency urgency;
    StudyPlace place;
    CharVec html;
} Panel;

struct Report {
    Arena *arena;
    pthread_mutex_t *lock;
    const ViewOptions *options;
    size_t file_count;
    size_t capacity;
    Panel panels[MOST_PANELS]; /* most urgent first */
    size_t count;
};

typedef struct {
    Report *report;
    Panel panel;
    size_t position;
} Offer;

Report *report_new(Arena *arena, const ViewOptions *options, size_t file_count) {
    Report *report = NEW(arena, Report);
    *report = (Report){arena_new(arena), lock_new(arena), options, file_count,
                       .capacity = options->view == VIEW_REPORT ? MOST_PANELS : 1};
    return report;
}

static bool goes_before(const Panel *left, const Panel *right) {
    int order = urgency_order(left->urgency, right->urgency);
    if (order == 0) {
        order = ORDER(left->place.file, right->place.file);
    }
    if (order == 0) {
        order = ORDER(left->place.position, right->place.position);
    }
    return order != 0 ? order < 0 : left->urgency.device < right->urgency.device;
}

static void find_position(void *context) {
    Offer *offer = context;
    const Report *report = offer->report;
    offer->position = 0;
    while (offer->position < report->count &&
           goes_before(&report->panels[offer->position], &offer->panel)) {
        offer->position++;
    }
}

static void insert_panel(void *context) {
    Offer *offer = context;
    Report *report = offer->report;
    find_position(offer);
    if (offer->position == report->capacity) {
        return;
    }
    /* The panel that drops out, if any, lends its buffer. */
    size_t kept = min_size(report->count, report->capacity - 1);
    CharVec *html = &report->panels[kept].html;
    html->count = 0;
    chars_append(report->arena, html, offer->panel.html.items, offer->panel.html.count);
    offer->panel.html = *html;
    Panel *place = &report->panels[offer->position];
    memmove(place + 1, place, (kept - offer->position) * sizeof *place);
    *place = offer->panel;
    report->count = kept + 1;
}

void report_offer(Report *report, Arena *arena, const Study *study, StudyPlace place) {
    bool is_one_of_many = report->file_count > 1 || place.count > 1;
    size_t sharing =
        is_one_of_many ? report->capacity : min_size(study->devices.count, report->capacity);
    for (size_t i = 0; i < study->devices.count; i++) {
        const DeviceStudy *device = &study->devices.items[i];
        Offer offer = {report, {device_urgency(device->summary), place, {0}}, 0};
        with_lock(report->lock, find_position, &offer);
        if (offer.position < report->capacity) {
            Out out = {.arena = arena_new(arena), .dialect = DIALECT_HTML};
            panel_write(&out, device, report->options, PAGE_CONTENT_BUDGET / sharing,
                        is_one_of_many ? 1 : report->options->jobs);
            offer.panel.html = out.buffer;
            with_lock(report->lock, insert_panel, &offer);
            arena_free(out.arena);
        }
    }
}

static const char *default_title(Arena *arena, const Fleet *fleet, const Report *report) {
    const char *path = fleet->inputs.count > 0 ? fleet->inputs.items[0].path : "";
    if (fleet->inputs.count > 1) {
        int folder = fleet->worst ? (int)(fleet->worst->short_path - fleet->worst->input->path) : 0;
        const char *files =
            arena_copy_text(arena, counted((int64_t)fleet->inputs.count, "file").text);
        return folder > 0 ? arena_printf(arena, "%s in %.*s", files, folder, path) : files;
    }
    const char *name = text_equal(path, "-") ? "standard input" : path_tail(path, 1);
    if (fleet->worst && (fleet->members.count == 1 || report->capacity == 1)) {
        return arena_printf(arena, "%s, %s", name,
                            device_name(arena, fleet->worst->device->device));
    }
    return name;
}

static void write_overview(Out *out, const Report *report, const Fleet *fleet) {
    out_raw(out, "<div class=\"sv-overview\">");
    if (fleet->has_peers) {
        Statement finding = rank_statement(out->arena, fleet);
        out_raw(out, "<div class=\"sv-overview-lead\"><p>");
        out_format(out, "<strong>%s</strong>", finding.text);
        for (size_t i = 0; i < finding.evidence.count; i++) {
            out_format(out, " %s", finding.evidence.items[i]);
        }
        out_raw(out, "</p>");
        fleet_picture(out, fleet);
        out_raw(out, "</div>");
    }
    out_raw(out, report->count == 0 ? "<details open>" : "<details>");
    out_format(out, "<summary>All %s</summary>",
               counted((int64_t)fleet->members.count, "device").text);
    fleet_table(out, fleet, MOST_OVERVIEW_ROWS);
    if (report->count > 0 && report->count < fleet->members.count) {
        document_note(out, arena_printf(out->arena,
                                        "The page has detail on the %zu that need attention most. "
                                        "For another, run snapviz on its file.",
                                        report->count));
    }
    out_raw(out, "</details></div>\n");
}

static void open_panel(Out *out, const Member *member, bool is_named) {
    out_format(out, "<article class=\"sv-panel\" data-name=\"%s\">\n", member->name);
    if (is_named) {
        out_format(out, "<h2 class=\"sv-panel-name\">%s</h2>\n", member->name);
    }
}

/* NULL if the panel's file failed after the panel was drawn. */
static const Member *member_of(const Fleet *fleet, const Panel *panel, const size_t *first_inputs) {
    size_t first = first_inputs[panel->place.file];
    for (size_t i = 0; i < fleet->members.count && first != SIZE_MAX; i++) {
        const Member *member = &fleet->members.items[i];
        if (member->input_index == first + panel->place.position &&
            member->device->device == panel->urgency.device) {
            return member;
        }
    }
    return NULL;
}

static void write_panels(Out *out, const Report *report, const Fleet *fleet,
                         const size_t *first_inputs) {
    bool is_named = report->capacity > 1 && fleet->members.count > 1;
    const Member *members[MOST_PANELS];
    bool worst_has_panel = false;
    for (size_t i = 0; i < report->count; i++) {
        members[i] = member_of(fleet, &report->panels[i], first_inputs);
        worst_has_panel |= members[i] == fleet->worst;
    }
    if (!worst_has_panel) { /* it comes from a saved summary */
        open_panel(out, fleet->worst, is_named);
        panel_write_summary(out, fleet->worst->input, fleet->worst->device);
        out_raw(out, "</article>\n");
    }
    for (size_t i = 0; i < report->count; i++) {
        if (members[i]) {
            open_panel(out, members[i], is_named);
            out_bytes(out, report->panels[i].html.items, report->panels[i].html.count);
            out_raw(out, "</article>\n");
        }
    }
}

static void write_empty(Out *out, const Fleet *fleet) {
    page_headline(out,
                  &(Statement){.kind = FINDING_PEAK,
                               .text = "There is nothing to show: no GPU memory was recorded."});
    if (fleet->inputs.count > 0 && fleet->inputs.items[0].warnings.count > 0) {
        document_warning(out, fleet->inputs.items[0].warnings.items[0]);
    }
    document_note(out, "To record a run, call " RECORD_HISTORY " before it and "
                       "torch.cuda.memory._dump_snapshot(\"snapshot.pickle\") after it.");
}

void report_write(Out *out, const Report *report, const Fleet *fleet, const size_t *first_inputs,
                  const TextVec *problems) {
    page_open(out, report->options, default_title(out->arena, fleet, report));
    for (size_t i = 0; i < min_size(problems->count, MOST_PROBLEMS); i++) {
        document_warning(out, problems->items[i]);
    }
    if (problems->count > MOST_PROBLEMS) {
        document_warning(out, arena_printf(out->arena, "%zu more files could not be read",
                                           problems->count - MOST_PROBLEMS));
    }
    if (fleet->members.count > 1 && report->capacity > 1) {
        write_overview(out, report, fleet);
    }
    if (fleet->worst) {
        write_panels(out, report, fleet, first_inputs);
    } else {
        write_empty(out, fleet);
    }
    page_close(out, report->options);
}

void report_of_study(Out *out, const Study *study, const ViewOptions *options) {
    Report *report = report_new(out->arena, options, 1);
    report_offer(report, out->arena, study, (StudyPlace){.count = 1});
    report_write(out, report, fleet_of_one(out->arena, &study->summary), &(size_t){0},
                 &(TextVec){0});
}
