#include "cli/survey.h"

#include "base/parallel.h"
#include "cli/console.h"
#include "cli/loading.h"
#include "cli/output.h"

enum { MOST_SITES_OF_MANY = 1000 };

typedef struct {
    InputSummaryVec summaries;
    Error *error; /* NULL if it was read */
} FileResult;

typedef struct {
    const Invocation *invocation;
    LoadOptions load;
    InputFileVec files;
    Report *report;
    FileResult *results;
    pthread_mutex_t *lock;
    Interner strings; /* guarded by the lock, and so is its arena */
} Surveyor;

typedef struct {
    Surveyor *surveyor;
    size_t index;
    Arena *arena;
    InputSummaryVec summaries;
    Error error;
} Task;

static void keep_summaries(void *context) {
    const Task *task = context;
    Surveyor *surveyor = task->surveyor;
    for (size_t i = 0; i < task->summaries.count; i++) {
        VEC_PUSH(surveyor->strings.arena, &surveyor->results[task->index].summaries,
                 summary_copy(&surveyor->strings, &task->summaries.items[i]));
    }
}

static void keep_error(void *context) {
    const Task *task = context;
    FileResult *result = &task->surveyor->results[task->index];
    result->error = NEW(task->surveyor->strings.arena, Error);
    *result->error = task->error;
}

static void keep_only_device(InputSummary *summary, int number) {
    size_t kept = 0;
    for (size_t i = 0; i < summary->devices.count; i++) {
        if (number == ANY_DEVICE || summary->devices.items[i].device == number) {
            summary->devices.items[kept++] = summary->devices.items[i];
        }
    }
    summary->devices.count = kept;
}

/* Only JSON lists every site. Otherwise, with many files, keeping them all would make memory follow
 * the number of files. */
static void fold_lesser_sites(InputSummary *summary) {
    for (size_t i = 0; i < summary->devices.count; i++) {
        SiteTotalVec *sites = &summary->devices.items[i].sites;
        for (; sites->count > MOST_SITES_OF_MANY; sites->count--) {
            SiteTotal *rest = &sites->items[MOST_SITES_OF_MANY - 1];
            *rest = (SiteTotal){{.text = "from lesser sites"},
                                rest->bytes + VEC_LAST(sites).bytes,
                                rest->count + VEC_LAST(sites).count};
        }
    }
}

static void study_file(void *context) {
    Task *task = context;
    Surveyor *surveyor = task->surveyor;
    const Invocation *invocation = surveyor->invocation;
    const char *path = surveyor->files.items[task->index].path;
    task->arena = arena_new(NULL);
    Loaded loaded = load_file(task->arena, path, surveyor->load);
    task->summaries = loaded.summaries;
    if (loaded.snapshot) {
        const Study *study = study_new(task->arena, loaded.snapshot, path, &invocation->study);
        if (surveyor->files.count == 1) {
            check_study(task->arena, invocation, study);
        } else {
            check_range(invocation, study);
        }
        VEC_PUSH(task->arena, &task->summaries, study->summary);
        if (surveyor->report) {
            report_offer(surveyor->report, task->arena, study, task->index);
        }
    } else if (invocation->study.range.from > 0 || invocation->study.range.to != INT64_MAX) {
        fail(STATUS_USAGE, "%s: --from and --to need a recording, not a saved summary",
             input_name(path));
    }
    for (size_t i = 0; i < task->summaries.count; i++) {
        keep_only_device(&task->summaries.items[i], invocation->study.device);
        if (surveyor->files.count > 1 && invocation->format != FORMAT_JSON) {
            fold_lesser_sites(&task->summaries.items[i]);
        }
    }
    with_lock(surveyor->lock, keep_summaries, task);
}

static void run_task(void *context, size_t index) {
    Task task = {.surveyor = context, .index = index};
    bool succeeded = attempt(study_file, &task, &task.error);
    arena_free(task.arena);
    if (!succeeded && task.error.status == STATUS_USAGE) {
        fail_again(&task.error);
    }
    if (!succeeded) {
        with_lock(task.surveyor->lock, keep_error, &task);
    }
}

static void gather_result(Arena *arena, const Surveyor *surveyor, size_t index, Survey *survey,
                          InputSummaryVec *inputs) {
    const Invocation *invocation = surveyor->invocation;
    const InputFile *file = &surveyor->files.items[index];
    const FileResult *result = &surveyor->results[index];
    survey->first_inputs[index] = result->error ? SIZE_MAX : inputs->count;
    if (result->error && is_bystander(file, result->error)) {
        if (!invocation->quiet) {
            console_note(file->path, "skipped, since it is not a memory recording");
        }
        return;
    }
    output_protect(invocation->output, file->path);
    if (result->error) {
        console_error(input_name(file->path), result->error->message);
        VEC_PUSH(arena, &survey->problems,
                 arena_printf(arena, "%s could not be read: %s", input_name(file->path),
                              result->error->message));
        return;
    }
    for (size_t i = 0; i < result->summaries.count; i++) {
        print_warnings(invocation, &result->summaries.items[i]);
        VEC_PUSH(arena, inputs, result->summaries.items[i]);
    }
}

Survey survey_files(Arena *arena, const Invocation *invocation, const TextVec *operands,
                    bool wants_report) {
    InputFileVec files = inputs_find(arena, operands);
    Surveyor surveyor = {
        .invocation = invocation,
        .files = files,
        .report = wants_report ? report_new(arena, &invocation->view, files.count) : NULL,
        .results = NEW_ARRAY(arena, FileResult, files.count),
        .lock = lock_new(arena),
        .strings = {.arena = arena_new(arena)},
    };
    Arena *while_loading = arena_new(arena);
    surveyor.load = load_options_for(while_loading, invocation, &files);
    parallel_for(files.count, invocation->jobs, run_task, &surveyor);
    arena_free(while_loading);

    Survey survey = {.report = surveyor.report,
                     .first_inputs = NEW_ARRAY(arena, size_t, files.count)};
    InputSummaryVec inputs = {0};
    for (size_t i = 0; i < files.count; i++) {
        gather_result(arena, &surveyor, i, &survey, &inputs);
    }
    if (inputs.count == 0 && survey.problems.count == 0) {
        fail(STATUS_BAD_INPUT, "%s: holds no memory snapshot, profile or summary",
             operands->items[0]);
    }
    survey.fleet = fleet_new(arena, inputs);
    if (inputs.count > 0 && !survey.fleet->worst && invocation->study.device != ANY_DEVICE) {
        fail(STATUS_USAGE, "no input has a device %d", invocation->study.device);
    }
    return survey;
}
