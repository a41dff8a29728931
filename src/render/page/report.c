#include "render/page/report.h"

#include "base/parallel.h"
#include "base/text.h"
#include "base/units.h"
#include "render/page/overview.h"
#include "render/page/page.h"
#include "render/page/panel.h"
#include "render/page/statements.h"
#include "render/payload/payload.h"
#include "render/text/command.h"
#include "render/text/warnings.h"
#include "render/write/document.h"

#include <string.h>

enum { MOST_PANELS = 8, MOST_SUMMARY_PANELS = 128, MOST_PROBLEMS = 20 };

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

static bool is_one_of_many(const Report *report, StudyPlace place) {
    return report->file_count > 1 || place.count > 1;
}

/* It lives in `arena`. */
static Panel draw_panel(const Report *report, Arena *arena, const DeviceStudy *device,
                        const SourceLines *sources, StudyPlace place) {
    bool has_others = is_one_of_many(report, place);
    size_t devices = device->study->devices.count;
    size_t sharing = has_others ? report->capacity : min_size(devices, report->capacity);
    Out out = {.arena = arena, .dialect = DIALECT_HTML, .sources = sources};
    panel_write(&out, device, report->options, PAGE_CONTENT_BUDGET / sharing,
                has_others ? 1 : report->options->jobs);
    return (Panel){device_urgency(device->summary), place, out.buffer};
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

static bool has_panel(const Report *report, const Fleet *fleet, const Member *member,
                      const size_t *first_inputs) {
    for (size_t i = 0; i < report->count; i++) {
        if (member_of(fleet, &report->panels[i], first_inputs) == member) {
            return true;
        }
    }
    return false;
}

const Member *report_wanted(Arena *arena, const Report *report, const Fleet *fleet,
                            const size_t *first_inputs) {
    const Member *subject = report->capacity > 1 ? overview_subject(arena, fleet) : NULL;
    return subject && !has_panel(report, fleet, subject, first_inputs) ? subject : NULL;
}

void report_add_wanted(Report *report, Arena *arena, const DeviceStudy *device,
                       const SourceLines *sources, StudyPlace place) {
    Arena *scratch = arena_new(arena);
    Offer offer = {report, draw_panel(report, scratch, device, sources, place), 0};
    report->count = min_size(report->count, report->capacity - 1);
    insert_panel(&offer);
    arena_free(scratch);
}

void report_offer(Report *report, Arena *arena, const Study *study, const SourceLines *sources,
                  StudyPlace place) {
    for (size_t i = 0; i < study->devices.count; i++) {
        const DeviceStudy *device = &study->devices.items[i];
        Offer offer = {report, {device_urgency(device->summary), place, {0}}, 0};
        with_lock(report->lock, find_position, &offer);
        if (offer.position < report->capacity) {
            Arena *scratch = arena_new(arena);
            offer.panel = draw_panel(report, scratch, device, sources, place);
            with_lock(report->lock, insert_panel, &offer);
            arena_free(scratch);
        }
    }
    /* A lone study is the whole fleet, so there is no need to wait and read it again. */
    if (!is_one_of_many(report, place)) {
        const Fleet *fleet = fleet_of_one(arena, &study->summary);
        const Member *wanted = report_wanted(arena, report, fleet, &(size_t){0});
        if (wanted) {
            report_add_wanted(report, arena, &study->devices.items[wanted - fleet->members.items],
                              sources, place);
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
    if (fleet->worst && (fleet->members.count == 1 || report->capacity == 1)) {
        return picture_subject(arena, fleet->worst->input, fleet->worst->device);
    }
    return text_equal(path, "-") ? "standard input" : path_tail(path, 1);
}

/* Writes a page's panels, each member's once. */
typedef struct {
    Out *out;
    const Report *report;
    const Fleet *fleet;
    bool *is_written; /* by member */
    size_t room;      /* what is left of the page's budget */
} Panels;

/* A hidden panel is one that only the script shows. */
static void write_panel(Panels *panels, const Member *member, CharVec html, bool is_hidden) {
    Out *out = panels->out;
    size_t index = (size_t)(member - panels->fleet->members.items);
    out_format(
        out,
        "<article class=\"sv-panel\" data-member=\"%zu\" data-name=\"%s\" data-subject=\"%s\"%s>\n",
        index, member->name, picture_subject(out->arena, member->input, member->device),
        is_hidden ? " hidden" : "");
    if (panels->report->capacity > 1 && panels->fleet->members.count > 1) {
        out_format(out, "<h2 class=\"sv-panel-name\">%s</h2>\n", member->name);
    }
    out_bytes(out, html.items, html.count);
    out_raw(out, "</article>\n");
    panels->is_written[index] = true;
    panels->room -= min_size(panels->room, html.count);
}

/* One that is not essential is written only if there is room, and only for the script to show. */
static void write_summary_panel(Panels *panels, const Member *member, bool is_essential) {
    if (panels->is_written[member - panels->fleet->members.items]) {
        return;
    }
    Out html = {.arena = arena_new(panels->out->arena),
                .dialect = DIALECT_HTML,
                .sources = panels->out->sources};
    const char *command = device_command(html.arena, panels->report->options, member->input->path,
                                         member->device->device);
    panel_write_summary(&html, member->input, member->device,
                        arena_printf(html.arena,
                                     "This page has only the device's summary. For its timeline, "
                                     "flamegraph and segments, run: %s -o %s.device%d.html",
                                     command, page_stem(html.arena, member->input->path),
                                     member->device->device));
    if (is_essential || html.buffer.count < panels->room) {
        write_panel(panels, member, html.buffer, !is_essential);
    }
    arena_free(html.arena);
}

static void write_panels(Out *out, const Report *report, const Fleet *fleet,
                         const size_t *first_inputs) {
    Panels panels = {out, report, fleet, NEW_ARRAY(out->arena, bool, fleet->members.count),
                     PAGE_CONTENT_BUDGET};
    if (!has_panel(report, fleet, fleet->worst, first_inputs)) { /* it is a saved summary */
        write_summary_panel(&panels, fleet->worst, true);
    }
    for (size_t i = 0; i < report->count; i++) {
        const Member *member = member_of(fleet, &report->panels[i], first_inputs);
        if (member) {
            write_panel(&panels, member, report->panels[i].html, false);
        }
    }
    if (report->capacity == 1) {
        return;
    }
    write_summary_panel(&panels, overview_subject(out->arena, fleet), true);
    size_t others = report->options->is_static ? 0 : MOST_SUMMARY_PANELS;
    for (size_t i = 0; i < min_size(fleet->members.count, others); i++) {
        write_summary_panel(&panels, &fleet->members.items[i], false);
    }
}

static void write_empty(Out *out, const Fleet *fleet) {
    page_headline(out,
                  &(Statement){.kind = FINDING_PEAK,
                               .text = "There is nothing to show: no GPU memory was recorded."},
                  NULL);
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
        overview_write(out, fleet, report->count);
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
    report_offer(report, out->arena, study, out->sources, (StudyPlace){.count = 1});
    report_write(out, report, fleet_of_one(out->arena, &study->summary), &(size_t){0},
                 &(TextVec){0});
}
