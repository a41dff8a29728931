#include "support/exercise.h"

#include "base/hash.h"
#include "render/export/events_list.h"
#include "render/export/gate_json.h"
#include "render/export/perfetto.h"
#include "render/export/profile_export.h"
#include "render/export/summary_json.h"
#include "render/page/comparison_page.h"
#include "render/page/report.h"
#include "render/picture/flame_picture.h"
#include "render/text/comparison_text.h"
#include "render/text/finding_words.h"
#include "render/text/gate_text.h"
#include "render/text/summary_text.h"
#include "support/exercise_what_if.h"

#include <string.h>

enum { LARGEST_UNPACKED_INPUT = 1 << 20, ODD_CHUNK_SIZE = 509 };

typedef struct {
    Arena *arena;
    Bytes input;
    bool draws;
    const char *broken;
} Exercise;

static Out *new_out(Exercise *task, Dialect dialect) {
    Out *out = NEW(task->arena, Out);
    *out = (Out){.arena = task->arena, .dialect = dialect};
    return out;
}

static void check_sums(Exercise *task, const DeviceSummary *device) {
    int64_t sites = 0;
    int64_t categories = 0;
    for (size_t i = 0; i < device->sites.count; i++) {
        sites += device->sites.items[i].bytes;
    }
    for (size_t i = 0; i < device->categories.count; i++) {
        categories += device->categories.items[i].bytes;
    }
    if (sites != device->peak.bytes[MEASURE_ALLOCATED] || categories != sites) {
        task->broken = "the parts do not add up to the peak";
    }
}

static void write_closeup(Exercise *task, const Study *study) {
    CloseupOptions options = {.is_wanted = true,
                              .at = {AT_END},
                              .group_by = (Grouping)(task->input.size % GROUP_BY_SEGMENT),
                              .has_stacks = true};
    InputSummary summary = summary_with_closeups(task->arena, study, &options);
    Out *out = new_out(task, DIALECT_TERMINAL);
    out->columns = task->input.size % 200;
    summary_text(out, fleet_of_one(task->arena, &summary), &options);
}

static void write_device(Exercise *task, const Study *study, const DeviceStudy *device) {
    events_list(new_out(task, DIALECT_CSV), device, &(FramesMode){FRAMES_USER});
    export_levels(new_out(task, DIALECT_JSON), device);
    export_raw(new_out(task, DIALECT_JSON), device);
    export_perfetto(new_out(task, DIALECT_JSON), device, NULL);
    ComparedSide start = {.input = &study->summary, .device = device, .moment = START};
    ComparedSide end = {.input = &study->summary, .device = device, .moment = device->window.last};
    const Comparison *comparison = comparison_new(task->arena, start, end);
    comparison_text(new_out(task, DIALECT_MARKDOWN), comparison);
    write_closeup(task, study);
    const char *broken = exercise_what_if(
        task->arena, device, hash_bytes(task->input.bytes, task->input.size), task->draws);
    task->broken = broken ? broken : task->broken;
    if (!task->draws) {
        return;
    }
    ViewOptions options = DEFAULT_VIEW_OPTIONS;
    options.group_by = (Grouping)(task->input.size % (GROUP_BY_DEFAULT + 1));
    options.frames = (FramesMode)(task->input.size % FRAMES_MODE_COUNT);
    report_of_study(new_out(task, DIALECT_HTML), study, &options);
    comparison_page(new_out(task, DIALECT_HTML), comparison, &options);
    options.view = VIEW_FLAMEGRAPH;
    Scene scene = scene_new(task->arena, device, &options);
    flame_folded(new_out(task, DIALECT_FOLDED), scene_flame(task->arena, &scene, true));
    options.plots_segments = task->input.size % 2 == 0;
    options.plots_never_freed = task->input.size % 3 == 0;
    scene = scene_new(task->arena, device, &options);
    view_picture(&(Picture){new_out(task, DIALECT_HTML), IMAGE_AUTO, PICTURE_SVG_FILE}, &scene,
                 VIEW_TIMELINE);
}

static const Fleet *fleet_of(Exercise *task, Loaded loaded, bool writes_views) {
    InputSummaryVec summaries = loaded.summaries;
    for (size_t i = 0; i < loaded.snapshots.count; i++) {
        const Study *study =
            worded_study(task->arena, loaded.snapshots.items[i], "input", &DEFAULT_STUDY_OPTIONS);
        for (size_t device = 0; device < study->devices.count; device++) {
            check_sums(task, study->devices.items[device].summary);
        }
        if (writes_views && i == 0 && study->devices.count > 0) {
            write_device(task, study, study_worst_device(study));
        }
        VEC_PUSH(task->arena, &summaries, study->summary);
    }
    return fleet_new(task->arena, summaries);
}

static Bytes summary_of(Exercise *task, const Fleet *fleet) {
    Out *out = new_out(task, DIALECT_JSON);
    summary_json(out, fleet);
    return (Bytes){out->buffer.items, out->buffer.count};
}

static void write_overviews(Exercise *task, const Fleet *fleet) {
    summary_text(new_out(task, DIALECT_TERMINAL), fleet, &NO_CLOSEUP);
    GateRules rules = {
        .baseline = fleet, .max_growth_bytes = UNKNOWN, .no_oom = true, .no_leak = true};
    const Gate *gate = gate_check(task->arena, fleet, &rules, (TextVec){0});
    gate_text(new_out(task, DIALECT_TERMINAL), gate);
    gate_text(new_out(task, DIALECT_MARKDOWN), gate);
    gate_json(new_out(task, DIALECT_JSON), gate);
    const Report *no_panels = report_new(task->arena, &DEFAULT_VIEW_OPTIONS, 1);
    report_write(new_out(task, DIALECT_HTML), no_panels, fleet, NULL, &(TextVec){0});
}

static void run_trial(void *context) {
    Exercise *task = context;
    LoadOptions fast = {.max_input = LARGEST_UNPACKED_INPUT, .chunk_size = 1 << 14};
    LoadOptions plain = {
        .max_input = LARGEST_UNPACKED_INPUT, .chunk_size = ODD_CHUNK_SIZE, .plain = true};
    Loaded loaded;
    Loaded other;
    Error error;
    if (!try_load(task->arena, task->input, fast, &loaded, &error)) {
        return;
    }
    const Fleet *fleet = fleet_of(task, loaded, true);
    write_overviews(task, fleet);
    Bytes summary = summary_of(task, fleet);
    if (try_load(task->arena, task->input, plain, &other, &error)) {
        Bytes plain_summary = summary_of(task, fleet_of(task, other, false));
        if (plain_summary.size != summary.size ||
            memcmp(plain_summary.bytes, summary.bytes, summary.size) != 0) {
            task->broken = "the fast and plain paths disagree";
        }
    }
    if (!try_load(task->arena, summary, (LoadOptions){.chunk_size = fast.chunk_size}, &other,
                  &error)) {
        task->broken = "the saved summary cannot be read back";
    }
}

const char *exercise(Bytes input, bool draws) {
    Exercise task = {arena_new(NULL), input, draws, NULL};
    Error error;
    attempt(run_trial, &task, &error);
    arena_free(task.arena);
    return task.broken;
}
