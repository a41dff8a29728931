#include "cli/inputs/loading.h"

#include "base/parallel.h"
#include "cli/files/output.h"
#include "cli/inputs/saved_study.h"
#include "cli/terminal/console.h"
#include "cli/terminal/progress.h"
#include "render/text/finding_words.h"
#include "render/text/prose.h"

enum { MOST_DEVICES_LISTED = 16 };

typedef struct {
    const Study *worst;
    size_t count;
} Choice;

/* A file or a folder that the user named. */
typedef struct {
    const Invocation *invocation;
    const LoadOptions *load;
    const char *path;
    InputFileVec files;
    Arena *arena; /* its own, since each operand has a thread */
    Choice recorded;
    Choice saved; /* it counts only where there is no recording */
} Operand;

typedef struct {
    Operand *operand;
    const InputFile *file;
    Arena *arena;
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

/* Only the worst stays in memory. */
static void offer(Choice *choice, const Study *study) {
    const Study *dropped = study;
    if (!choice->worst || is_worse(study, choice->worst)) {
        dropped = choice->worst;
        choice->worst = study;
    }
    arena_free(dropped ? dropped->snapshot->arena : NULL);
    choice->count++;
}

static void study_file(void *context) {
    const Task *task = context;
    Operand *operand = task->operand;
    const StudyOptions *options = &operand->invocation->study;
    Loaded loaded = load_file(task->arena, task->file->path, *operand->load);
    if (is_lookalike(task->file, &loaded)) {
        return;
    }
    for (size_t i = 0; i < loaded.snapshots.count; i++) {
        const Snapshot *snapshot = loaded.snapshots.items[i];
        offer(&operand->recorded, worded_study(snapshot->arena, snapshot, snapshot->path, options));
    }
    for (size_t i = 0; i < loaded.summaries.count; i++) {
        offer(&operand->saved,
              saved_study(task->arena, &loaded.summaries.items[i], options->device));
    }
}

static void study_operand(void *context, size_t index) {
    Operand *operand = (Operand *)context + index;
    for (size_t i = 0; i < operand->files.count; i++) {
        Task task = {operand, &operand->files.items[i], arena_new(operand->arena)};
        Choice before[] = {operand->recorded, operand->saved};
        Error error;
        if (!attempt(study_file, &task, &error) && !is_bystander(task.file, &error)) {
            fail(error.status, "%s: %s", input_name(task.file->path), error.message);
        }
        if (operand->saved.worst != before[1].worst) {
            output_protect(operand->invocation->output, task.file->path);
        }
        if (operand->recorded.worst == before[0].worst && operand->saved.worst == before[1].worst) {
            arena_free(task.arena);
        }
    }
}

static void check_saved(const Invocation *invocation, const char *name) {
    const StudyOptions *options = &invocation->study;
    if (invocation->command != COMMAND_COMPARE) {
        fail(STATUS_BAD_INPUT,
             "%s: is a saved summary, which only `summary`, `check`, `compare` and `report` read; "
             "pass the snapshot",
             name);
    }
    if (invocation->view.at.kind != AT_PEAK || options->range.from > 0 ||
        options->range.to != INT64_MAX || options->categories.rules.count > 0) {
        fail(STATUS_USAGE,
             "%s: --at, --from, --to and --category need a recording, not a saved summary", name);
    }
}

static Choice choice_of(const Operand *operand) {
    if (operand->recorded.worst) {
        return operand->recorded;
    }
    if (!operand->saved.worst) {
        fail(STATUS_BAD_INPUT, "%s: holds no memory snapshot or profile",
             input_name(operand->path));
    }
    check_saved(operand->invocation, input_name(operand->path));
    return operand->saved;
}

static void note_choice(Arena *arena, const Operand *operand) {
    Choice choice = choice_of(operand);
    if (choice.count > 1 && !operand->invocation->quiet) {
        console_note(input_name(operand->path),
                     arena_printf(arena,
                                  "holds %zu snapshots; showing the worst, %s. `snapviz summary` "
                                  "names them all, and each name serves as a FILE",
                                  choice.count, choice.worst->summary.path));
    }
}

static Operand *load_operands(Arena *arena, const Invocation *invocation) {
    size_t count = invocation->inputs.count;
    Operand *operands = NEW_ARRAY(arena, Operand, count);
    LoadOptions *load = NEW(arena, LoadOptions);
    InputFileVec all_files = {0};
    for (size_t i = 0; i < count; i++) {
        const char *path = invocation->inputs.items[i];
        InputFileVec files = inputs_find(arena, &(TextVec){&path, 1, 1});
        operands[i] = (Operand){invocation, load, path, files, arena_new(arena)};
        for (size_t j = 0; j < files.count; j++) {
            VEC_PUSH(arena, &all_files, files.items[j]);
        }
    }
    Arena *while_loading = arena_new(arena);
    *load = load_options_for(while_loading, invocation, &all_files);
    load->read_ahead = (size_t)invocation->jobs > count;
    parallel_for(count, invocation->jobs, study_operand, operands);
    arena_free(while_loading);
    return operands;
}

const Study **study_inputs(Arena *arena, const Invocation *invocation) {
    size_t count = invocation->inputs.count;
    const Operand *operands = load_operands(arena, invocation);
    const Study **studies = NEW_ARRAY(arena, const Study *, count);
    for (size_t i = 0; i < count; i++) {
        studies[i] = choice_of(&operands[i]).worst;
        check_study(arena, invocation, studies[i]);
    }
    for (size_t i = 0; i < count; i++) {
        note_choice(arena, &operands[i]);
        print_warnings(invocation, &studies[i]->summary);
    }
    /* Of two sides, the code at hand is taken to be that of the later. */
    const Study *latest = studies[count - 1];
    if (is_saved_study(latest)) {
        sources_add_summary(invocation->sources, arena, &latest->summary);
    } else {
        sources_add_study(invocation->sources, arena, latest);
    }
    return studies;
}
