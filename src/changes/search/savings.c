#include "changes/search/savings.h"

#include "base/parallel.h"
#include "changes/edit/evaluator.h"

/* A change that takes a factor is listed with this one. */
#define LISTED_FACTOR 0.5

/* Two changes are worth listing together if they save this part of the peak. */
enum { LEAST_PAIR_FRACTION = 20 };

static int saving_order(const void *left, const void *right) {
    const Plan *a = left;
    const Plan *b = right;
    int order = ORDER(a->peak, b->peak);
    return order != 0 ? order : ORDER(a->changes.items->change.kind, b->changes.items->change.kind);
}

typedef struct {
    const Account *account;
    Level peak;
    Evaluator evaluator;
    Plan by_kind[CHANGE_KIND_COUNT];
} Weighing;

/* The last kinds take longest, so they are begun first. */
static void weigh_change(void *context, size_t index, Arena *arena) {
    Weighing *weighing = context;
    Change change = {(ChangeKind)(CHANGE_KIND_COUNT - 1 - index), LISTED_FACTOR};
    Plan *plan = &weighing->by_kind[change.kind];
    plan->peak = weighing->peak.bytes;
    if (change_rows[change.kind].offer != OFFER_SAVING) {
        return;
    }
    Arena *scratch = arena_new(arena);
    Edit *edit = plan_add(arena, scratch, plan, weighing->account, change, weighing->peak.moment);
    /* What leaves the recorded peak as it is cannot lower it. */
    if (!plan->changes.items->clues.is_withheld && plan->changes.items->bytes * 100 >= plan->peak) {
        plan->peak = evaluate(&weighing->evaluator, edit);
    }
    arena_free(scratch);
}

static bool is_listed(const Weighing *weighing, const Plan *plan) {
    return weighing->peak.bytes - plan->peak >= max_i64(weighing->peak.bytes / 100, 1);
}

/* Half of the least that a pair must save, so that a pair is always more than its parts. */
static bool saves_much(const Weighing *weighing, const Plan *plan) {
    return weighing->peak.bytes - plan->peak >= weighing->peak.bytes / LEAST_PAIR_FRACTION / 2;
}

static bool is_offered(const Plan *plan) {
    return plan->changes.count > 0 && plan->changes.items->has_effect &&
           !plan->changes.items->clues.is_withheld;
}

static bool is_better_pair(const Plan *pair, const Plan *best) {
    Price price = plan_price(pair);
    return best->changes.count == 0 || price < plan_price(best) ||
           (price == plan_price(best) && pair->peak < best->peak);
}

/* One of the two must take something from the peak, and the other from the peak that is then left.
 */
static Plan find_pair(Arena *arena, const Weighing *weighing) {
    int64_t least_saving = weighing->peak.bytes / LEAST_PAIR_FRACTION;
    Plan best = {0};
    for (const Plan *first = weighing->by_kind; first < weighing->by_kind + CHANGE_KIND_COUNT;
         first++) {
        if (!is_offered(first) || saves_much(weighing, first) ||
            first->changes.items->bytes < least_saving) {
            continue;
        }
        for (const Plan *second = weighing->by_kind; second < weighing->by_kind + CHANGE_KIND_COUNT;
             second++) {
            if (second == first || !is_offered(second) || saves_much(weighing, second)) {
                continue;
            }
            Plan pair = {0};
            VEC_PUSH(arena, &pair.changes, *first->changes.items);
            VEC_PUSH(arena, &pair.changes, *second->changes.items);
            Arena *scratch = arena_new(arena);
            pair.peak =
                evaluate(&weighing->evaluator, plan_edit(scratch, &pair, weighing->account));
            arena_free(scratch);
            best = weighing->peak.bytes - pair.peak >= least_saving && is_better_pair(&pair, &best)
                       ? pair
                       : best;
        }
    }
    return best;
}

Savings savings_find(Arena *arena, const Account *account, Window window, int jobs) {
    Arena *scratch = arena_new(arena);
    const Run *run = account->program->run;
    Weighing weighing = {account, run_highest(run, window), evaluator_new(scratch, run, window)};
    parallel_with_arenas(arena, CHANGE_KIND_COUNT, jobs_for_edits(jobs), weigh_change, &weighing);
    Savings savings = {.all_free = {.peak = UNKNOWN}};
    for (ChangeKind kind = 0; kind < CHANGE_KIND_COUNT; kind++) {
        const Plan *plan = &weighing.by_kind[kind];
        if (is_listed(&weighing, plan)) {
            VEC_PUSH(arena, &savings.each, *plan);
            if (plan_price(plan) == PRICE_FREE) {
                VEC_PUSH(arena, &savings.all_free.changes, *plan->changes.items);
            }
        }
    }
    VEC_SORT(&savings.each, saving_order);
    if (savings.all_free.changes.count > 1) {
        savings.all_free.peak =
            evaluate(&weighing.evaluator, plan_edit(scratch, &savings.all_free, account));
    }
    savings.pair = find_pair(arena, &weighing);
    arena_free(scratch);
    return savings;
}

const Plan *saving_of_kind(const Savings *savings, ChangeKind kind) {
    for (size_t i = 0; i < savings->each.count; i++) {
        if (plan_change(&savings->each.items[i], kind)) {
            return &savings->each.items[i];
        }
    }
    return NULL;
}
