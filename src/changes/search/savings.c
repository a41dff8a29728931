#include "changes/search/savings.h"

#include "base/parallel.h"
#include "changes/edit/evaluator.h"
#include "program/stacks/site_totals.h"

#define HALF_BATCH 0.5

static void tally_removed(SiteTally *tally, const Edit *edit, uint32_t index, Moment moment) {
    const Run *run = &edit->recording->run;
    const Request *request = request_at(run, index);
    if (!is_allocated_at(request, moment)) {
        return;
    }
    Revision revision = edited_request(edit, index);
    int64_t removed = block_of(run, index).size -
                      (revision.freed > moment ? edited_block_size(edit, revision) : 0);
    if (removed > 0) {
        site_tally_add(tally, site_of(tally->attribution, request), removed);
    }
}

Advice advice_from(Edit *edit, const Account *account, Change change, Moment moment) {
    Advice advice = {change, change_apply_for(edit, account, change, moment)};
    Arena *scratch = arena_new(edit->arena);
    SiteTally tally = site_tally_new(scratch, account->attribution);
    size_t count =
        edit->follows_batch ? request_count(account->program->run) : edit->revisions.count;
    for (uint32_t i = 0; i < count; i++) {
        tally_removed(&tally, edit, edit->follows_batch ? i : edit->revisions.items[i].request,
                      moment);
    }
    SiteTotalVec removed = site_tally_finish(&tally);
    for (size_t i = removed.count; i-- > 0;) {
        advice.bytes += removed.items[i].bytes;
        advice.holder = removed.items[i].site.function ? removed.items[i].site : advice.holder;
    }
    arena_free(scratch);
    bool has_own_line = change.kind == CHANGE_ZERO_GRAD_FIRST || change.kind == CHANGE_BATCH;
    if (advice.clues.line != 0) {
        advice.site = site_of_frame(account->attribution, advice.clues.line);
    } else if (!has_own_line) {
        advice.site = advice.holder;
    }
    return advice;
}

static int saving_order(const void *left, const void *right) {
    const ChangeSaving *a = left;
    const ChangeSaving *b = right;
    int order = ORDER(a->peak_after, b->peak_after);
    return order != 0 ? order : ORDER(a->advice.change.kind, b->advice.change.kind);
}

/* A change that saves nothing alone may do so once another has moved the peak, but only those that
 * are listed are counted, since the user is told of no others. */
static int64_t peak_with_free_changes(Arena *arena, const Evaluator *evaluator,
                                      const Account *account, const Savings *savings) {
    ChangeVec free = {0};
    for (size_t i = 0; i < savings->each.count; i++) {
        if (change_price(savings->each.items[i].advice.change.kind) == PRICE_FREE) {
            VEC_PUSH(arena, &free, savings->each.items[i].advice.change);
        }
    }
    if (free.count < 2) {
        return UNKNOWN;
    }
    Edit *edit = edit_new(arena, account->program->recording);
    for (size_t i = 0; i < free.count; i++) {
        change_apply(edit, account, free.items[i]);
    }
    return evaluate(evaluator, edit);
}

typedef struct {
    const Account *account;
    Level peak;
    Evaluator evaluator;
    ChangeSaving by_kind[CHANGE_BATCH + 1];
} Weighing;

/* The last kinds take longest, so they are begun first. */
static void weigh_change(void *context, size_t index, Arena *arena) {
    Weighing *weighing = context;
    Level peak = weighing->peak;
    Change change = {(ChangeKind)(CHANGE_BATCH - index), HALF_BATCH};
    Arena *scratch = arena_new(arena);
    Edit *edit = edit_new(scratch, weighing->account->program->recording);
    Advice advice = advice_from(edit, weighing->account, change, peak.moment);
    /* What leaves the recorded peak as it is cannot lower it. */
    bool may_save = advice.bytes * 100 >= peak.bytes;
    weighing->by_kind[change.kind] =
        (ChangeSaving){advice, may_save ? evaluate(&weighing->evaluator, edit) : peak.bytes};
    arena_free(scratch);
}

Savings savings_find(Arena *arena, const Account *account, Window window, int jobs) {
    Arena *scratch = arena_new(arena);
    const Run *run = account->program->run;
    Weighing weighing = {account, run_highest(run, window), evaluator_new(scratch, run, window)};
    parallel_with_arenas(scratch, COUNT_OF(weighing.by_kind), jobs_for_edits(jobs), weigh_change,
                         &weighing);
    int64_t least_saving = max_i64(weighing.peak.bytes / 100, 1);
    Savings savings = {0};
    for (size_t kind = 0; kind < COUNT_OF(weighing.by_kind); kind++) {
        if (weighing.peak.bytes - weighing.by_kind[kind].peak_after >= least_saving) {
            VEC_PUSH(arena, &savings.each, weighing.by_kind[kind]);
        }
    }
    VEC_SORT(&savings.each, saving_order);
    savings.peak_after_free =
        peak_with_free_changes(scratch, &weighing.evaluator, account, &savings);
    arena_free(scratch);
    return savings;
}
