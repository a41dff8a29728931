#include "changes/search/remedies.h"

#include "allocator/shortage.h"
#include "base/parallel.h"
#include "base/text.h"
#include "changes/edit/evaluator.h"

#include <string.h>

enum { LARGEST_BATCH_DIVISOR = 8 };

typedef struct {
    const Account *account;
    const Replayer *replayer;
    Moment moment;
    const Completion *completion;
    int64_t capacity;
    SettingOptionVec settings;
    Evaluator evaluator; /* of the completion */
    PlanVec *results;    /* for each setting, then for each kind of change, then for neither */
} Trials;

/* A trial that the whole run rules out needs no replay, unless there are earlier OOMs to cure. */
static void find_rooms(Arena *arena, const Replayer *replayer, Plan *trial, const Edit *edit) {
    static const Room no_room = {UNKNOWN, UNKNOWN};
    size_t count = replayer->recording->run.workload.failures.count;
    if (trial->fits == ANSWER_NO && count == 1) {
        trial->rooms = &no_room;
        return;
    }
    Arena *scratch = arena_new(arena);
    Scenario scenario = scenario_new(scratch, replayer, edit);
    if (trial->setting.key) {
        scenario_set_settings(&scenario, replayer, trial->setting.settings);
    }
    Simulation simulation = scenario_run(scratch, &scenario);
    trial->rooms = memcpy(NEW_ARRAY(arena, Room, count), simulation.rooms, count * sizeof(Room));
    arena_free(scratch);
}

static void judge_whole_run(Arena *arena, const Trials *trying, Plan *trial) {
    trial->peak = UNKNOWN;
    if (trying->completion) {
        Arena *scratch = arena_new(arena);
        trial->peak =
            evaluate(&trying->evaluator, plan_edit(scratch, trial, &trying->completion->account));
        arena_free(scratch);
        bool is_too_much = trial->peak > trying->capacity;
        trial->fits = is_too_much ? ANSWER_NO : ANSWER_UNKNOWN;
    }
}

/* With no option, it tries the recorded settings. */
static Plan try_setting(Arena *arena, const Trials *trying, const SettingOption *option) {
    Plan trial = {0};
    if (option) {
        trial.setting = *option;
        judge_whole_run(arena, trying, &trial);
    }
    find_rooms(arena, trying->replayer, &trial, NULL);
    return trial;
}

/* It has no rooms if the change finds nothing to work on. */
static Plan try_change(Arena *arena, const Trials *trying, Change change) {
    Arena *scratch = arena_new(arena);
    Plan trial = {0};
    Edit *edit = plan_add(arena, scratch, &trial, trying->account, change, trying->moment);
    if (!edit_is_empty(edit) && !trial.changes.items->clues.is_withheld) {
        judge_whole_run(arena, trying, &trial);
        find_rooms(arena, trying->replayer, &trial, edit);
    }
    arena_free(scratch);
    return trial;
}

/* The batch is halved again until the replay gets past. */
static PlanVec try_kind(Arena *arena, const Trials *trying, ChangeKind kind) {
    size_t failure = failure_at(&trying->replayer->recording->run.workload, trying->moment);
    PlanVec trials = {0};
    if (change_rows[kind].offer > OFFER_REMEDY) {
        return trials;
    }
    const Setup *setup = &trying->account->program->recording->snapshot->facts.setup;
    int64_t batch = kind == CHANGE_EVAL_BATCH ? setup->eval_batch : setup->batch;
    int64_t most = batch > 0 ? min_i64(batch, LARGEST_BATCH_DIVISOR) : LARGEST_BATCH_DIVISOR;
    for (int divisor = 2; divisor <= (change_rows[kind].parameter ? most : 2); divisor *= 2) {
        Plan trial = try_change(arena, trying, (Change){kind, 1.0 / divisor});
        if (trial.rooms) {
            VEC_PUSH(arena, &trials, trial);
        }
        if (!trial.rooms || (trial.rooms[failure].least != UNKNOWN && trial.fits != ANSWER_NO)) {
            break;
        }
    }
    return trials;
}

static void run_trial(void *context, size_t index, Arena *arena) {
    const Trials *trying = context;
    size_t kind = index - trying->settings.count;
    if (index < trying->settings.count) {
        VEC_PUSH(arena, &trying->results[index],
                 try_setting(arena, trying, &trying->settings.items[index]));
    } else if (kind < CHANGE_KIND_COUNT) {
        trying->results[index] = try_kind(arena, trying, (ChangeKind)kind);
    } else {
        VEC_PUSH(arena, &trying->results[index], try_setting(arena, trying, NULL));
    }
}

/* A trace does not log when a private pool's scope opens, nor the flush before a capture, so there
 * a remedy has to pass without the last pages, which a driver might refuse. */
static void leave_margin_for_private_pools(Replayer *replayer) {
    if (!has_private_pool(&replayer->recording->run.workload)) {
        return;
    }
    Staircase *capacity = &replayer->recorded_limits.capacity;
    for (size_t i = 0; i < capacity->count; i++) {
        capacity->items[i].bytes = max_i64(capacity->items[i].bytes - DRIVER_SLACK - 1, 0);
    }
}

Remedies *remedies_try(Arena *arena, const Account *account, Moment moment,
                       const Completion *completion, int64_t capacity, int jobs) {
    const Recording *recording = account->program->recording;
    Remedies *remedies = NEW(arena, Remedies);
    remedies->replayer = replayer_new(arena, recording);
    leave_margin_for_private_pools(&remedies->replayer);
    Trials trying = {account,  &remedies->replayer,
                     moment,   completion,
                     capacity, setting_options(arena, &remedies->replayer)};
    if (completion) {
        const Run *whole = completion->account.program->run;
        trying.evaluator = evaluator_new(arena, whole, (Window){moment, whole->workload.end});
    }
    remedies->fatal = failure_at(&recording->run.workload, moment);
    size_t count = trying.settings.count + CHANGE_KIND_COUNT;
    trying.results = NEW_ARRAY(arena, PlanVec, count + 1);
    parallel_with_arenas(arena, count + 1, jobs, run_trial, &trying);
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < trying.results[i].count; k++) {
            const Plan *trial = &trying.results[i].items[k];
            VEC_PUSH(arena, &remedies->trials, *trial);
            VEC_PUSH(arena, &remedies->names,
                     trial->setting.key ? trial->setting.key
                                        : change_name(arena, trial->changes.items->change));
        }
    }
    remedies->rooms_as_recorded = trying.results[count].items[0].rooms;
    return remedies;
}

/* Where the replay gets past with nothing changed, it proves only a remedy that frees the request's
 * whole size. */
static bool is_proven(const Remedies *remedies, const Plan *trial, size_t failure) {
    int64_t as_recorded = remedies->rooms_as_recorded[failure].least;
    int64_t size = remedies->replayer.recording->run.workload.failures.items[failure].size;
    return trial->rooms[failure].least != UNKNOWN &&
           (failure != remedies->fatal || trial->fits != ANSWER_NO) &&
           (as_recorded == UNKNOWN || trial->rooms[failure].least - as_recorded >= size);
}

bool is_cause(const Plan *trial, int64_t request_size) {
    const Advice *leak = plan_change(trial, CHANGE_FIX_LEAK);
    const Advice *outputs = plan_change(trial, CHANGE_RELEASE_OUTPUTS);
    return (leak && leak->bytes >= request_size) || (outputs && outputs->clues.keeps_graph);
}

static int precedence(const Plan *trial, int64_t size) {
    return is_cause(trial, size) ? 1 + (plan_change(trial, CHANGE_FIX_LEAK) != NULL) : 0;
}

static bool goes_before(const Plan *trial, const Plan *other, size_t failure, int64_t size) {
    int order = ORDER(precedence(trial, size), precedence(other, size));
    /* Settings leave the same bytes free, and expandable segments leave them in one piece. */
    if (order == 0 && trial->setting.key && other->setting.key &&
        other->setting.settings.expandable_segments) {
        return false;
    }
    return order != 0 ? order > 0 : trial->rooms[failure].least > other->rooms[failure].least;
}

TrialVec remedies_for(Arena *arena, const Remedies *remedies, size_t failure) {
    int64_t size = remedies->replayer.recording->run.workload.failures.items[failure].size;
    TrialVec ranked = {0};
    for (size_t i = 0; i < remedies->trials.count; i++) {
        const Plan *trial = &remedies->trials.items[i];
        bool is_repeat = false;
        for (size_t k = 0; k < ranked.count; k++) {
            const Plan *other = ranked.items[k];
            is_repeat |=
                trial->setting.key
                    ? other->setting.key && text_equal(other->setting.key, trial->setting.key)
                    : plan_change(other, trial->changes.items->change.kind) != NULL;
        }
        if (is_repeat || !is_proven(remedies, trial, failure)) {
            continue;
        }
        VEC_PUSH(arena, &ranked, trial);
        for (size_t k = ranked.count - 1;
             k > 0 && goes_before(trial, ranked.items[k - 1], failure, size); k--) {
            ranked.items[k] = ranked.items[k - 1];
            ranked.items[k - 1] = trial;
        }
    }
    return ranked;
}
