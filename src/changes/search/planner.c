/* The options are tried in every combination, cheapest first, and for each the batch is split no
 * further than it must be. The evaluator rules most out, and the simulator has the last word. */
#include "changes/search/planner.h"

#include "changes/edit/evaluator.h"
#include "changes/search/ladder.h"

#include <string.h>

/* The margin's shares. The first is of the capacity, for what differs from one run to the next. The
 * second is of all that is above the floor, for a change whose effect is estimated. */
#define LEAST_MARGIN 0.01
#define ESTIMATE_MARGIN 0.04
/* Where batches vary, the largest so far is seldom the largest of all. A plan that costs nothing is
 * worth a try without this part. */
#define LARGER_BATCH_MARGIN 0.12
/* Without expandable segments, holes depend on the very order of the requests, which a changed or
 * completed run only comes near. */
#define FRAGMENTATION_MARGIN 0.08

/* A cost counts the time and the trouble. No sum of the others reaches that of changing the
 * results. Splitting the batch costs its part for each halving. */
enum { COST_OF_SPLITTING = 8, COST_OF_HALVING = 6, COST_OF_OTHER_RESULTS = 1000 };

static const struct {
    Change change;
    int cost;
} options[] = {
    {{CHANGE_FUSED_OPTIMIZER}, 5},
    {{CHANGE_CHECKPOINT}, 25},
    {{CHANGE_CHUNKED_LOSS}, 30},
    {{CHANGE_EFFICIENT_ATTENTION}, 1},
    {{CHANGE_OPTIMIZER, OPTIMIZER_8BIT}, 200},
    {{CHANGE_PURE_BF16}, 300},
    {{CHANGE_OPTIMIZER, OPTIMIZER_SGD}, 3000},
};

enum { OPTION_COUNT = COUNT_OF(options), COST_OF_SMALLER_BATCH = 100 };

/* Some of the options and the free changes, and a rung of each ladder. */
typedef struct {
    unsigned options;
    unsigned free_kinds;
    Ladder *training; /* micro-batches, or a smaller batch */
    size_t training_rung;
    size_t evaluation_rung;
} Choice;

typedef struct {
    const Candidate *items[OPTION_COUNT + CHANGE_KIND_COUNT + 2];
    size_t count;
} Chosen;

typedef struct {
    Chosen chosen;
    int64_t peak;
    const SettingOption *simulated_with; /* NULL if the simulator has not run it */
    bool fits;
} Attempt;

typedef struct {
    Arena *scratch;
    const PlanRequest *request;
    Evaluator evaluator;
    Edit *asked;
    Candidate options[OPTION_COUNT];
    Candidate free_changes[CHANGE_KIND_COUNT];
    Ladder micro_batches;
    Ladder batches;
    Ladder evaluations;
    SettingOption roomiest; /* expandable segments where they work; else the base */
    VEC(Attempt) attempts;
} Planner;

static void choose(Chosen *chosen, const Candidate *candidate) {
    if (candidate && candidate->edit) {
        chosen->items[chosen->count++] = candidate;
    }
}

static Chosen chosen_by(Planner *planner, Choice choice) {
    Chosen chosen = {0};
    for (ChangeKind kind = 0; kind < CHANGE_KIND_COUNT; kind++) {
        choose(&chosen, choice.free_kinds >> kind & 1 ? &planner->free_changes[kind] : NULL);
    }
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        choose(&chosen, choice.options >> i & 1 ? &planner->options[i] : NULL);
    }
    choose(&chosen, ladder_rung(choice.training, choice.training_rung));
    choose(&chosen, ladder_rung(&planner->evaluations, choice.evaluation_rung));
    return chosen;
}

/* By what share of its size a completion may be wrong. */
static double completion_doubt(const Completion *completion) {
    static const double doubts[] = {[COMPLETED_BY_EXAMPLE] = 0.02,
                                    [COMPLETED_BY_FACTS] = 0.06,
                                    [COMPLETED_ROUGHLY] = 0.25,
                                    [COMPLETED_IN_PART] = 0.02};
    return completion ? doubts[completion->basis] : 0;
}

static bool batches_vary(const PlanRequest *request) {
    return request->completion && request->completion->batches_vary;
}

/* A change may lower the floor too, so a part of the peak is always taken to be in doubt. */
static int64_t margin_for(const PlanRequest *request, int64_t peak, bool has_estimate) {
    enum { LEAST_DOUBTED_FRACTION = 4 };
    int64_t doubted = max_i64(peak - max_i64(request->floor, 0), peak / LEAST_DOUBTED_FRACTION);
    double doubt = completion_doubt(request->completion);
    if (has_estimate) {
        doubt += ESTIMATE_MARGIN + (batches_vary(request) ? LARGER_BATCH_MARGIN : 0);
    }
    return (int64_t)(LEAST_MARGIN * (double)request->capacity + doubt * (double)doubted);
}

static Edit *edit_of(Arena *arena, const Planner *planner, const Chosen *chosen) {
    Edit *edit = edit_new(arena, planner->request->account);
    edit_merge(edit, planner->asked);
    for (size_t i = 0; i < chosen->count; i++) {
        edit_merge(edit, chosen->items[i]->edit);
    }
    return edit;
}

/* The search comes back to a choice several times. The result lasts until the next call. */
static Attempt *attempt_at(Planner *planner, Choice choice) {
    Chosen chosen = chosen_by(planner, choice);
    for (size_t i = 0; i < planner->attempts.count; i++) {
        if (memcmp(&planner->attempts.items[i].chosen, &chosen, sizeof chosen) == 0) {
            return &planner->attempts.items[i];
        }
    }
    Arena *scratch = arena_new(planner->scratch);
    int64_t peak = evaluate(&planner->evaluator, edit_of(scratch, planner, &chosen));
    arena_free(scratch);
    VEC_PUSH(planner->scratch, &planner->attempts, (Attempt){chosen, peak});
    return &VEC_LAST(&planner->attempts);
}

static int64_t room_for(const Planner *planner, const Attempt *tried,
                        const SettingOption *setting) {
    const PlanRequest *request = planner->request;
    bool has_estimate = request->asked.count > 0;
    for (size_t i = 0; i < tried->chosen.count; i++) {
        ChangeKind kind = tried->chosen.items[i]->advice.change.kind;
        has_estimate |= change_rows[kind].basis == BASIS_ESTIMATE;
    }
    int64_t room = request->capacity - margin_for(request, tried->peak, has_estimate);
    if (setting && !setting->settings.expandable_segments &&
        (has_estimate || request->completion)) {
        int64_t fixed =
            planner->roomiest.key ? 0 : min_i64(max_i64(request->floor, 0), tried->peak);
        room -= (int64_t)(FRAGMENTATION_MARGIN * (double)(room - fixed));
    }
    return room;
}

static bool simulation_fits(const Planner *planner, const Chosen *chosen,
                            const SettingOption *setting, int64_t capacity) {
    const Replayer *replayer = planner->request->replayer;
    Arena *scratch = arena_new(planner->scratch);
    Scenario scenario = scenario_new(scratch, replayer, edit_of(scratch, planner, chosen));
    scenario_set_settings(&scenario, replayer, setting->settings);
    scenario.limits = limits_of_device(scratch, capacity);
    Ending ending = scenario_run(scratch, &scenario).ending;
    arena_free(scratch);
    return ending != ENDING_FAILS;
}

/* With no setting, only the sum counts. */
static bool fits(Planner *planner, Choice choice, const SettingOption *setting) {
    Attempt *tried = attempt_at(planner, choice);
    int64_t room = room_for(planner, tried, setting);
    if (tried->peak > room || !setting) {
        return tried->peak <= room;
    }
    if (tried->simulated_with != setting) {
        tried->simulated_with = setting;
        tried->fits = simulation_fits(planner, &tried->chosen, setting, room);
    }
    return tried->fits;
}

static int cost_of_price(const Candidate *candidate) {
    const Advice *advice = &candidate->advice;
    return change_price(advice->change.kind, &advice->clues) == PRICE_NUMERICS
               ? COST_OF_OTHER_RESULTS
               : 0;
}

/* INT32_MAX for options that are not there, or that exclude each other. */
static int cost_of(Planner *planner, Choice choice) {
    int cost = 0;
    unsigned kinds = 0;
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        unsigned kind = 1U << options[i].change.kind;
        if (choice.options >> i & 1) {
            if (!planner->options[i].edit || (kinds & kind)) {
                return INT32_MAX;
            }
            kinds |= kind;
            /* Checkpointing that is on but idle is a price that the user has chosen already. */
            bool is_chosen = planner->options[i].advice.clues.way == WAY_TRAINING_MODE;
            cost += (is_chosen ? 1 : options[i].cost) + cost_of_price(&planner->options[i]);
        }
    }
    if (choice.training_rung > 0) {
        cost += COST_OF_SPLITTING + cost_of_price(ladder_rung(choice.training, 1)) +
                (choice.training == &planner->batches ? COST_OF_SMALLER_BATCH : 0);
        cost += (int)(COST_OF_HALVING * ladder_halvings(choice.training, choice.training_rung));
    }
    return cost;
}

/* Moves one of the choice's rungs to the lowest at which the sum fits, and on from there while the
 * simulator objects. False if none will do at less than `most_cost`. */
static bool climb(Planner *planner, Choice *choice, size_t *rung, size_t top, int most_cost) {
    size_t low = 0;
    for (size_t high = top; low < high;) {
        /* The whole batch is tried first, since micro-batches keep the gradients and may need more.
         */
        *rung = low == 0 ? 0 : (low + high) / 2;
        if (fits(planner, *choice, NULL)) {
            high = *rung;
        } else {
            low = *rung + 1;
        }
    }
    for (*rung = low; *rung <= top && cost_of(planner, *choice) < most_cost; ++*rung) {
        if (fits(planner, *choice, &planner->roomiest)) {
            return true;
        }
    }
    return false;
}

static bool find_training_rung(Planner *planner, Choice *choice, int most_cost) {
    Choice utmost = *choice;
    utmost.training_rung = ladder_top(choice->training);
    return cost_of(planner, *choice) < most_cost &&
           (fits(planner, utmost, NULL) || fits(planner, *choice, NULL)) &&
           climb(planner, choice, &choice->training_rung, utmost.training_rung, most_cost);
}

/* The options that keep the results have the lowest bits, so they come first and rule the others
 * out by their cost. */
static bool find_cheapest(Planner *planner, Choice *best) {
    Ladder *ladders[] = {&planner->micro_batches, &planner->batches};
    int least_cost = INT32_MAX;
    for (unsigned set = 0; set < 1U << OPTION_COUNT; set++) {
        for (size_t i = 0; i < COUNT_OF(ladders); i++) {
            Choice choice = {set, ~0U, ladders[i],
                             .evaluation_rung = ladder_top(&planner->evaluations)};
            /* The first ladder has tried the whole batch. */
            choice.training_rung = i;
            if (i <= ladder_top(ladders[i]) && find_training_rung(planner, &choice, least_cost)) {
                *best = choice;
                least_cost = cost_of(planner, choice);
            }
        }
    }
    return least_cost != INT32_MAX;
}

/* What is kept by mistake is the cause, so its cure stays even if the rest would do without it. */
static bool is_cure(const Planner *planner, const Advice *advice) {
    return (advice->change.kind == CHANGE_FIX_LEAK && planner->request->must_fix_leak) ||
           (advice->change.kind == CHANGE_RELEASE_OUTPUTS && advice->clues.keeps_graph);
}

static void drop_needless_free_changes(Planner *planner, Choice *choice) {
    /* A graph that nothing needs is better not made than deleted sooner, so that one goes last. */
    for (ChangeKind kind = 0; kind < CHANGE_KIND_COUNT; kind++) {
        Choice without = *choice;
        without.free_kinds &= ~(1U << kind);
        const Candidate *candidate = &planner->free_changes[kind];
        if (candidate->edit && !is_cure(planner, &candidate->advice) &&
            fits(planner, without, &planner->roomiest)) {
            *choice = without;
        }
    }
}

static bool is_asked(const PlanRequest *request, ChangeKind kind) {
    for (size_t i = 0; i < request->asked.count; i++) {
        if (request->asked.items[i].kind == kind) {
            return true;
        }
    }
    return false;
}

static bool has_backward_pass(const Program *program) {
    for (size_t i = 0; i < program->passes.count; i++) {
        if (program->passes.items[i].backward != NO_INDEX) {
            return true;
        }
    }
    return false;
}

/* A change that is free elsewhere is an option only where it is slower, as foreach=False is. */
static Candidate option_of(Bench bench, Change change) {
    Candidate candidate = candidate_of(bench, change);
    bool is_option = change_rows[change.kind].price != PRICE_FREE ||
                     change_price(change.kind, &candidate.advice.clues) == PRICE_SLOWER;
    return is_option ? candidate : (Candidate){0};
}

static void gather_candidates(Planner *planner, Moment peak) {
    const PlanRequest *request = planner->request;
    Bench bench = {planner->scratch, request->account, peak};
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        if (!is_asked(request, options[i].change.kind)) {
            planner->options[i] = option_of(bench, options[i].change);
        }
    }
    for (ChangeKind kind = 0; kind < CHANGE_KIND_COUNT; kind++) {
        if (change_rows[kind].price == PRICE_FREE && !is_asked(request, kind)) {
            Candidate candidate = candidate_of(bench, (Change){kind});
            bool is_free = change_price(kind, &candidate.advice.clues) == PRICE_FREE;
            planner->free_changes[kind] = is_free ? candidate : (Candidate){0};
        }
    }
    bool is_batch_given =
        is_asked(request, CHANGE_BATCH) || is_asked(request, CHANGE_MICRO_BATCHES);
    bool can_split = !is_batch_given && has_backward_pass(request->account->program);
    planner->micro_batches = !can_split ? (Ladder){0} : ladder_new(bench, CHANGE_MICRO_BATCHES);
    planner->batches = is_batch_given ? (Ladder){0} : ladder_new(bench, CHANGE_BATCH);
    planner->evaluations =
        is_asked(request, CHANGE_EVAL_BATCH) ? (Ladder){0} : ladder_new(bench, CHANGE_EVAL_BATCH);
}

static SettingOption roomiest_setting(Arena *arena, const PlanRequest *request) {
    SettingOption setting = request->base;
    if (!setting.settings.expandable_segments && request->replayer->can_expand) {
        setting = (SettingOption){"expandable_segments", "True",
                                  conf_with(arena, setting.conf, "expandable_segments", "True"),
                                  setting.settings};
        setting.settings.expandable_segments = true;
    }
    return setting;
}

/* The holes of a pass that was made up, or of batches that vary, say too little of the next run's
 * to go without a setting that is free. */
static SettingOption least_setting(Planner *planner, Choice choice) {
    const PlanRequest *request = planner->request;
    bool is_made_up = request->completion && request->completion->basis != COMPLETED_BY_EXAMPLE &&
                      chosen_by(planner, choice).count > 0;
    bool is_needed = planner->roomiest.key && (is_made_up || batches_vary(request) ||
                                               !fits(planner, choice, &request->base));
    return is_needed ? planner->roomiest : request->base;
}

const Plan *find_plan(Arena *arena, const PlanRequest *request) {
    Arena *scratch = arena_new(arena);
    const Run *run = request->account->program->run;
    Moment peak = run_highest(run, whole_window(&run->workload)).moment;
    Planner planner = {scratch, request, evaluator_new(scratch, run, whole_window(&run->workload)),
                       edit_new(scratch, request->account),
                       .roomiest = roomiest_setting(arena, request)};
    Plan *plan = NEW(arena, Plan);
    for (plan->asked = 0; plan->asked < request->asked.count; plan->asked++) {
        edit_merge(planner.asked, plan_add(arena, scratch, plan, request->account,
                                           request->asked.items[plan->asked], peak));
    }
    gather_candidates(&planner, peak);
    Choice choice;
    if (find_cheapest(&planner, &choice)) {
        climb(&planner, &choice, &choice.evaluation_rung, choice.evaluation_rung, INT32_MAX);
        drop_needless_free_changes(&planner, &choice);
        plan->setting = least_setting(&planner, choice);
        plan->peak = attempt_at(&planner, choice)->peak;
        Chosen chosen = chosen_by(&planner, choice);
        for (size_t i = 0; i < chosen.count; i++) {
            VEC_PUSH(arena, &plan->changes, chosen.items[i]->advice);
        }
    }
    bool is_lower_bound = request->completion && request->completion->basis == COMPLETED_IN_PART;
    plan->fits = is_lower_bound ? ANSWER_UNKNOWN : ANSWER_YES;
    arena_free(scratch);
    return plan->changes.count > plan->asked || plan->setting.key ? plan : NULL;
}
