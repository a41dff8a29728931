#include "cli/loading.h"

#include "analysis/prose.h"
#include "base/parallel.h"
#include "cli/console.h"
#include "cli/progress.h"

enum { MOST_DEVICES_LISTED = 16 };

typedef struct {
    const Request *request;
    LoadOptions load;
    Arena **arenas;
    const Study **studies;
} Batch;

typedef struct {
    Batch *batch;
    size_t index;
} Task;

LoadOptions load_options_for(Arena *arena, const Request *request, const InputFileVec *files) {
    LoadOptions options = request->load;
    int64_t total = 0;
    for (size_t i = 0; i < files->count; i++) {
        total += files->items[i].size;
    }
    options.read_ahead = (size_t)request->jobs > files->count;
    options.progress = request->quiet ? NULL : progress_start(arena, total);
    return options;
}

void print_warnings(const Request *request, const InputSummary *summary) {
    for (size_t i = 0; i < summary->warnings.count && !request->quiet; i++) {
        console_warning(input_name(summary->path), summary->warnings.items[i]);
    }
}

static _Noreturn void fail_missing_device(Arena *arena, const Request *request,
                                          const Study *study) {
    TextVec numbers = {0};
    for (size_t i = 0; i < min_size(study->snapshot->devices.count, MOST_DEVICES_LISTED); i++) {
        VEC_PUSH(arena, &numbers,
                 arena_printf(arena, "%d", study->snapshot->devices.items[i].number));
    }
    fail(STATUS_USAGE, "%s: has no device %d; it has %s", input_name(study->summary.path),
         request->study.device, numbers.count > 0 ? prose_list(arena, &numbers) : "none");
}

Moment require_moment(Arena *arena, const Request *request, const DeviceStudy *device) {
    Moment moment;
    if (study_moment(device, request->view.at, &moment)) {
        return moment;
    }
    const char *path = input_name(device->study->summary.path);
    const char *name = device_name(arena, device->summary->device);
    if (request->view.at.kind == AT_OOM) {
        fail(STATUS_USAGE, "%s: --at oom, but %s has no out-of-memory event", path, name);
    }
    fail(STATUS_USAGE, "%s: --at must be from %d to %d on %s", path, device->history->first,
         history_last_event(device->history), name);
}

void check_range(const Request *request, const Study *study) {
    Moment longest = 0;
    for (size_t i = 0; i < study->devices.count; i++) {
        longest = (Moment)max_i64(longest, history_end(study->devices.items[i].history));
    }
    if (study->devices.count > 0 && request->study.range.from > 0 &&
        request->study.range.from >= longest) {
        fail(STATUS_USAGE, "%s: --from is past the end; there are %d events",
             input_name(study->summary.path), longest);
    }
}

void check_study(Arena *arena, const Request *request, const Study *study) {
    if (study->devices.count == 0) {
        if (request->study.device != ANY_DEVICE) {
            fail_missing_device(arena, request, study);
        }
        return;
    }
    check_range(request, study);
    if (request->command != COMMAND_COMPARE) {
        require_moment(arena, request, study_worst_device(study));
    }
}

static void study_input(void *context) {
    const Task *task = context;
    Batch *batch = task->batch;
    Arena *arena = batch->arenas[task->index];
    const char *path = batch->request->inputs.items[task->index];
    Loaded loaded = load_file(arena, path, batch->load);
    if (!loaded.snapshot) {
        fail(STATUS_BAD_INPUT, "is a saved summary, which only `summary`, `check` and `report` "
                               "read; pass the snapshot");
    }
    batch->studies[task->index] = study_new(arena, loaded.snapshot, path, &batch->request->study);
}

static void run_task(void *context, size_t index) {
    Task task = {context, index};
    Error error;
    if (!attempt(study_input, &task, &error)) {
        fail(error.status, "%s: %s", input_name(task.batch->request->inputs.items[index]),
             error.message);
    }
}

const Study **study_inputs(Arena *arena, const Request *request) {
    size_t count = request->inputs.count;
    Batch batch = {request, .arenas = NEW_ARRAY(arena, Arena *, count),
                   .studies = NEW_ARRAY(arena, const Study *, count)};
    InputFileVec files = {0};
    for (size_t i = 0; i < count; i++) {
        batch.arenas[i] = arena_new(arena); /* each thread keeps to its own */
        VEC_PUSH(arena, &files, input_named(request->inputs.items[i]));
    }
    Arena *while_loading = arena_new(arena);
    batch.load = load_options_for(while_loading, request, &files);
    parallel_for(count, request->jobs, run_task, &batch);
    arena_free(while_loading);
    for (size_t i = 0; i < count; i++) {
        check_study(arena, request, batch.studies[i]);
    }
    for (size_t i = 0; i < count; i++) {
        print_warnings(request, &batch.studies[i]->summary);
    }
    return batch.studies;
}
