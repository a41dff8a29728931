#include "cli/inputs/survey.h"

#include "base/parallel.h"
#include "base/text.h"
#include "cli/files/output.h"
#include "cli/files/repeats.h"
#include "cli/inputs/loading.h"
#include "cli/terminal/console.h"
#include "render/text/finding_words.h"

enum { MOST_SITES_OF_MANY = 1000 };

typedef struct {
    const Invocation *invocation;
    LoadOptions load;
    InputFileVec files;
    Report *report;
    Sources *sources;
    FileSummaries *found; /* by file */
    Error **errors;       /* by file; NULL if it was read */
    pthread_mutex_t *lock;
    Interner strings; /* guarded by the lock, and so is its arena */
} Surveyor;

typedef struct {
    Surveyor *surveyor;
    size_t index;
    Arena *arena;
    Loaded loaded;
    Error error;
} Task;

typedef struct {
    const Task *task;
    size_t position; /* among the file's summaries */
    InputSummary summary;
} Result;

static size_t summary_count(const Task *task) {
    return task->loaded.snapshots.count + task->loaded.summaries.count;
}

static bool is_only_input(const Task *task) {
    return task->surveyor->files.count == 1 && summary_count(task) == 1;
}

static void make_room(void *context) {
    const Task *task = context;
    size_t count = summary_count(task);
    task->surveyor->found[task->index] = (FileSummaries){
        .summaries = {NEW_ARRAY(task->surveyor->strings.arena, InputSummary, count), count, count},
        .recording_count = task->loaded.snapshots.count,
    };
}

static void copy_result(void *context) {
    const Result *result = context;
    Surveyor *surveyor = result->task->surveyor;
    surveyor->found[result->task->index].summaries.items[result->position] =
        summary_copy(&surveyor->strings, &result->summary);
}

static void keep_error(void *context) {
    const Task *task = context;
    Surveyor *surveyor = task->surveyor;
    surveyor->found[task->index] = (FileSummaries){0};
    surveyor->errors[task->index] = NEW(surveyor->strings.arena, Error);
    *surveyor->errors[task->index] = task->error;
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

static void keep_result(Result result) {
    const Invocation *invocation = result.task->surveyor->invocation;
    keep_only_device(&result.summary, invocation->study.device);
    if (!is_only_input(result.task) && invocation->format != FORMAT_JSON) {
        fold_lesser_sites(&result.summary);
    }
    with_lock(result.task->surveyor->lock, copy_result, &result);
}

static void study_snapshot(void *context, size_t position) {
    const Task *task = context;
    const Surveyor *surveyor = task->surveyor;
    const Invocation *invocation = surveyor->invocation;
    const Snapshot *snapshot = task->loaded.snapshots.items[position];
    Arena *arena = arena_new(snapshot->arena);
    StudyOptions options = invocation->study;
    options.jobs = is_only_input(task) ? options.jobs : 1;
    const Study *study = worded_study(arena, snapshot, snapshot->path, &options);
    if (is_only_input(task)) {
        check_study(arena, invocation, study);
    } else {
        check_range(invocation, study);
    }
    const SourceLines *lines = sources_add_study(surveyor->sources, arena, study);
    if (surveyor->report) {
        report_offer(surveyor->report, arena, study, lines,
                     (StudyPlace){task->index, position, task->loaded.snapshots.count});
    }
    keep_result(
        (Result){task, position, summary_with_closeups(arena, study, &invocation->closeup)});
    arena_free(arena);
}

static void study_file(void *context) {
    Task *task = context;
    const Surveyor *surveyor = task->surveyor;
    const Invocation *invocation = surveyor->invocation;
    const InputFile *file = &surveyor->files.items[task->index];
    const Loaded *loaded = &task->loaded;
    task->arena = arena_new(NULL);
    task->loaded = load_file(task->arena, file->path, surveyor->load);
    if (is_lookalike(file, loaded)) {
        refuse(REFUSAL_UNRELATED, "not a memory recording");
    }
    if (loaded->summaries.count > 0 &&
        (invocation->study.range.from > 0 || invocation->study.range.to != INT64_MAX)) {
        fail(STATUS_USAGE, "%s: --from and --to need a recording, not a saved summary",
             input_name(file->path));
    }
    if (loaded->summaries.count > 0 && invocation->closeup.is_wanted) {
        fail(STATUS_USAGE,
             "%s: --at, --frames and --group-by need a recording, not a saved summary",
             input_name(file->path));
    }
    with_lock(surveyor->lock, make_room, task);
    int spare_jobs = (int)((size_t)invocation->jobs / surveyor->files.count);
    parallel_for(loaded->snapshots.count, spare_jobs, study_snapshot, task);
    for (size_t i = 0; i < loaded->summaries.count; i++) {
        sources_add_summary(surveyor->sources, task->arena, &loaded->summaries.items[i]);
        keep_result((Result){task, loaded->snapshots.count + i, loaded->summaries.items[i]});
    }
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

static void note(const Invocation *invocation, const InputFile *file, const char *text) {
    if (!invocation->quiet && !output_is(invocation->output, file->path)) {
        console_note(file->path, text);
    }
}

static void gather_error(Arena *arena, const Invocation *invocation, const InputFile *file,
                         const Error *error, Survey *survey) {
    /* The shell has made the file that output is redirected to, and it is still empty. */
    bool is_new_output =
        file->depth > 0 && file->size == 0 && output_is(invocation->output, file->path);
    if (is_bystander(file, error) && ends_with(file->path, "report.html")) {
        return; /* our own, beside its inputs */
    }
    if (is_new_output || is_bystander(file, error)) {
        note(invocation, file,
             error->refusal == REFUSAL_PACKED
                 ? arena_printf(arena, "skipped, since it is %s", error->message)
                 : "skipped, since it is not a memory recording");
        return;
    }
    output_protect(invocation->output, file->path);
    console_error(input_name(file->path), error->message);
    VEC_PUSH(
        arena, &survey->problems,
        arena_printf(arena, "%s could not be read: %s", input_name(file->path), error->message));
}

static void gather_summaries(Arena *arena, const Invocation *invocation, const InputFile *file,
                             const FileSummaries *found, InputSummaryVec *inputs) {
    if (found->summaries.count == 0) {
        note(invocation, file, "skipped, since it is a summary of other inputs");
        return;
    }
    output_protect(invocation->output, file->path);
    if (found->summaries.count > found->recording_count &&
        invocation->study.categories.rules.count > 0 && !invocation->quiet) {
        console_warning(input_name(file->path),
                        "--category matches nothing in a saved summary, which has no stacks");
    }
    if (found->repeat_count > 0) {
        note(invocation, file,
             arena_printf(arena, "skipped %zu of its %zu summaries, which repeat other inputs",
                          found->repeat_count, found->repeat_count + found->summaries.count));
    }
    for (size_t i = 0; i < found->summaries.count; i++) {
        print_warnings(invocation, &found->summaries.items[i]);
        VEC_PUSH(arena, inputs, found->summaries.items[i]);
    }
}

static _Noreturn void fail_empty(const char *operand, bool has_lost_files) {
    fail(STATUS_BAD_INPUT,
         has_lost_files ? "%s: nothing is left to check, since the baseline is never its own input"
                        : "%s: holds no memory snapshot, profile or summary",
         operand);
}

typedef struct {
    const Surveyor *surveyor;
    const Member *member;
    StudyPlace place;
    Arena *arena;
} Revisit;

static void study_again(void *context) {
    const Revisit *revisit = context;
    const Invocation *invocation = revisit->surveyor->invocation;
    const char *path = revisit->member->input->path;
    Loaded loaded = load_file(revisit->arena, path, invocation->load);
    if (loaded.snapshots.count != 1) {
        return;
    }
    const Study *study =
        worded_study(revisit->arena, loaded.snapshots.items[0], path, &invocation->study);
    const SourceLines *lines = sources_add_study(invocation->sources, revisit->arena, study);
    for (size_t i = 0; i < study->devices.count; i++) {
        if (study->devices.items[i].summary->device == revisit->member->device->device) {
            report_add_wanted(revisit->surveyor->report, revisit->arena, &study->devices.items[i],
                              lines, revisit->place);
        }
    }
}

/* The rank that stands out may be the lowest, whose panel was dropped. If its file cannot be read a
 * second time, the page falls back on its summary. */
static void revisit_outlier(Arena *arena, const Surveyor *surveyor, const Survey *survey) {
    const Member *member =
        report_wanted(arena, survey->report, survey->fleet, survey->first_inputs);
    for (size_t file = 0; member && file < surveyor->files.count; file++) {
        size_t first = survey->first_inputs[file];
        size_t count = surveyor->found[file].recording_count;
        if (member->input_index >= first && member->input_index - first < count &&
            is_regular_file(surveyor->files.items[file].path)) {
            Revisit revisit = {
                surveyor, member, {file, member->input_index - first, count}, arena_new(arena)};
            attempt(study_again, &revisit, &(Error){0});
            arena_free(revisit.arena);
        }
    }
}

static Survey survey_of(Arena *arena, const Invocation *invocation, InputFileVec files,
                        Sources *sources) {
    bool wants_report = invocation->command == COMMAND_REPORT;
    Surveyor surveyor = {
        .invocation = invocation,
        .files = files,
        .sources = sources,
        .report = wants_report ? report_new(arena, &invocation->view, files.count) : NULL,
        .found = NEW_ARRAY(arena, FileSummaries, files.count),
        .errors = NEW_ARRAY(arena, Error *, files.count),
        .lock = lock_new(arena),
        .strings = {.arena = arena_new(arena)},
    };
    Arena *while_loading = arena_new(arena);
    surveyor.load = load_options_for(while_loading, invocation, &files);
    parallel_for(files.count, invocation->jobs, run_task, &surveyor);
    arena_free(while_loading);
    drop_repeats(arena, &files, surveyor.found);

    Survey survey = {.report = surveyor.report,
                     .first_inputs = NEW_ARRAY(arena, size_t, files.count)};
    InputSummaryVec inputs = {0};
    for (size_t i = 0; i < files.count; i++) {
        survey.first_inputs[i] = surveyor.errors[i] ? SIZE_MAX : inputs.count;
        if (surveyor.errors[i]) {
            gather_error(arena, invocation, &files.items[i], surveyor.errors[i], &survey);
        } else {
            gather_summaries(arena, invocation, &files.items[i], &surveyor.found[i], &inputs);
        }
    }
    survey.fleet = fleet_new(arena, inputs);
    if (inputs.count > 0 && !survey.fleet->worst && invocation->study.device != ANY_DEVICE) {
        fail(STATUS_USAGE, "no input has a device %d", invocation->study.device);
    }
    if (wants_report) {
        revisit_outlier(arena, &surveyor, &survey);
    }
    return survey;
}

Survey survey_files(Arena *arena, const Invocation *invocation, SurveySide side) {
    if (side == SURVEY_EARLIER_SNAPSHOTS) {
        return survey_of(arena, invocation, inputs_find_earlier(arena, &invocation->inputs), NULL);
    }
    const char *baseline_path = invocation->baseline;
    InputFileVec inputs = inputs_find(arena, &invocation->inputs);
    InputFileVec baseline =
        inputs_find(arena, &(TextVec){&baseline_path, baseline_path != NULL, 1});
    InputFileVec lost = inputs_part_from_baseline(arena, &inputs, &baseline);
    bool is_baseline = side == SURVEY_BASELINE;
    /* A baseline was recorded from older code than that at hand. */
    Survey survey = is_baseline ? survey_of(arena, invocation, baseline, NULL)
                                : survey_of(arena, invocation, inputs, invocation->sources);
    if (survey.fleet->inputs.count == 0 && survey.problems.count == 0) {
        fail_empty(is_baseline ? baseline_path : invocation->inputs.items[0],
                   !is_baseline && lost.count > 0);
    }
    for (size_t i = 0; i < lost.count && !is_baseline; i++) {
        note(invocation, &lost.items[i], "not checked, since it is the baseline");
    }
    return survey;
}
