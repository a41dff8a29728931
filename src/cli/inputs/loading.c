#include "cli/inputs/loading.h"

#include "base/parallel.h"
#include "cli/terminal/console.h"
#include "cli/terminal/progress.h"
#include "render/text/finding_words.h"
#include "render/text/prose.h"

enum { MOST_DEVICES_LISTED = 16 };

typedef struct {
    const Invocation *invocation;
    LoadOptions load;
    Arena **arenas;
    const Study **studies;
    size_t *snapshot_counts;
} Batch;

typedef struct {
    Batch *batch;
    size_t index;
} Task;

LoadOptions load_options_for(Arena *arena, const Invocation *invocation,
                             const InputFileVec *files) {
    LoadOptions options = invocation->load;
    int64_t total = 0;
    for (size_t i = 0; i < files->count; i++) {
        total += files->items[i].size;
    }
    options.read_ahead = (size_t)invocation->jobs > files->count;
    options.progress = invocation->quiet ? NULL : progress_start(arena, total);
    return options;
}

void print_warnings(const Invocation *invocation, const InputSummary *summary) {
    for (size_t i = 0; i < summary->warnings.count && !invocation->quiet; i++) {
        console_warning(input_name(summary->path), summary->warnings.items[i]);
    }
}

static _Noreturn void fail_missing_device(Arena *arena, const Invocation *invocation,
                                          const Study *study) {
    TextVec numbers = {0};
    for (size_t i = 0; i < min_size(study->snapshot->devices.count, MOST_DEVICES_LISTED); i++) {
        VEC_PUSH(arena, &numbers,
                 arena_printf(arena, "%d", study->snapshot->devices.items[i].number));
    }
    fail(STATUS_USAGE, "%s: has no device %d; it has %s", input_name(study->summary.path),
         invocation->study.device, numbers.count > 0 ? prose_list(arena, &numbers) : "none");
}

Moment require_moment(Arena *arena, const Invocation *invocation, const DeviceStudy *device) {
    Moment moment;
    if (study_moment(device, invocation->view.at, &moment)) {
        return moment;
    }
    const char *path = input_name(device->study->summary.path);
    const char *name = device_name(arena, device->summary->device);
    if (invocation->view.at.kind == AT_OOM) {
        fail(STATUS_USAGE, "%s: --at oom, but %s has no out-of-memory event", path, name);
    }
    fail(STATUS_USAGE, "%s: --at must be from %d to %d on %s", path, device->window.first,
         study_last_event(device), name);
}

void check_range(const Invocation *invocation, const Study *study) {
    Moment longest = 0;
    for (size_t i = 0; i < study->devices.count; i++) {
        longest = (Moment)max_i64(longest, study->devices.items[i].run->workload.end);
    }
    if (study->devices.count > 0 && invocation->study.range.from > 0 &&
        invocation->study.range.from >= longest) {
        fail(STATUS_USAGE, "%s: --from is past the end; there are %d events",
             input_name(study->summary.path), longest);
    }
}

void check_study(Arena *arena, const Invocation *invocation, const Study *study) {
    if (study->devices.count == 0) {
        if (invocation->study.device != ANY_DEVICE) {
            fail_missing_device(arena, invocation, study);
        }
        return;
    }
    check_range(invocation, study);
    if (invocation->command != COMMAND_COMPARE) {
        require_moment(arena, invocation, study_device_at(study, invocation->view.at));
    }
}

static bool is_worse(const Study *study, const Study *other) {
    const DeviceStudy *device = study_worst_device(study);
    const DeviceStudy *rival = study_worst_device(other);
    return device && (!rival || device_urgency_order(device->summary, rival->summary) < 0);
}

static const Study *study_worst(const Loaded *loaded, const StudyOptions *options) {
    const Study *worst = NULL;
    for (size_t i = 0; i < loaded->snapshots.count; i++) {
        const Snapshot *snapshot = loaded->snapshots.items[i];
        const Study *study = worded_study(snapshot->arena, snapshot, snapshot->path, options);
        const Study *other = worst;
        if (!worst || is_worse(study, worst)) {
            worst = study;
        } else {
            other = study;
        }
        arena_free(other ? other->snapshot->arena : NULL);
    }
    return worst;
}

static void study_input(void *context) {
    const Task *task = context;
    Batch *batch = task->batch;
    const char *path = batch->invocation->inputs.items[task->index];
    Loaded loaded = load_file(batch->arenas[task->index], path, batch->load);
    if (loaded.summaries.count > 0) {
        fail(STATUS_BAD_INPUT, "is a saved summary, which only `summary`, `check` and `report` "
                               "read; pass the snapshot");
    }
    batch->snapshot_counts[task->index] = loaded.snapshots.count;
    batch->studies[task->index] = study_worst(&loaded, &batch->invocation->study);
}

static void note_choice(Arena *arena, const Batch *batch, size_t index) {
    if (batch->snapshot_counts[index] > 1 && !batch->invocation->quiet) {
        console_note(input_name(batch->invocation->inputs.items[index]),
                     arena_printf(arena,
                                  "holds %zu snapshots; showing the worst, %s. `snapviz summary` "
                                  "names them all, and each name serves as a FILE",
                                  batch->snapshot_counts[index],
                                  batch->studies[index]->summary.path));
    }
}

static void run_task(void *context, size_t index) {
    Task task = {context, index};
    Error error;
    if (!attempt(study_input, &task, &error)) {
        fail(error.status, "%s: %s", input_name(task.batch->invocation->inputs.items[index]),
             error.message);
    }
}

const Study **study_inputs(Arena *arena, const Invocation *invocation) {
    size_t count = invocation->inputs.count;
    Batch batch = {invocation, .arenas = NEW_ARRAY(arena, Arena *, count),
                   .studies = NEW_ARRAY(arena, const Study *, count),
                   .snapshot_counts = NEW_ARRAY(arena, size_t, count)};
    InputFileVec files = {0};
    for (size_t i = 0; i < count; i++) {
        batch.arenas[i] = arena_new(arena); /* each thread keeps to its own */
        VEC_PUSH(arena, &files, input_named(invocation->inputs.items[i]));
    }
    Arena *while_loading = arena_new(arena);
    batch.load = load_options_for(while_loading, invocation, &files);
    parallel_for(count, invocation->jobs, run_task, &batch);
    arena_free(while_loading);
    for (size_t i = 0; i < count; i++) {
        check_study(arena, invocation, batch.studies[i]);
    }
    for (size_t i = 0; i < count; i++) {
        note_choice(arena, &batch, i);
        print_warnings(invocation, &batch.studies[i]->summary);
    }
    /* Of two sides, the code at hand is taken to be that of the later. */
    sources_add_study(invocation->sources, arena, batch.studies[count - 1]);
    return batch.studies;
}
