#include "changes/savings.h"

#include "changes/evaluator.h"
#include "program/site_totals.h"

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
static int64_t peak_with_free_changes(Evaluator *evaluator, Edit *edit, const Account *account,
                                      const Savings *savings) {
    ChangeVec free = {0};
    for (size_t i = 0; i < savings->each.count; i++) {
        if (change_price(savings->each.items[i].advice.change.kind) == PRICE_FREE) {
            VEC_PUSH(edit->arena, &free, savings->each.items[i].advice.change);
        }
    }
    if (free.count < 2) {
        return UNKNOWN;
    }
    for (size_t i = 0; i < free.count; i++) {
        change_apply(edit, account, free.items[i]);
    }
    return evaluate(evaluator, edit).bytes;
}

Savings savings_find(Arena *arena, const Account *account, Window window) {
    Arena *scratch = arena_new(arena);
    const Program *program = account->program;
    Level peak = run_highest(program->run, window);
    Evaluator evaluator = evaluator_new(scratch, program->run, window);
    Edit *edit = edit_new(scratch, program->recording);
    Savings savings = {0};
    for (ChangeKind kind = 0; kind <= CHANGE_BATCH; kind++) {
        Advice advice = advice_from(edit, account, (Change){kind, HALF_BATCH}, peak.moment);
        /* What leaves the recorded peak as it is cannot lower it. */
        int64_t after =
            advice.bytes * 100 >= peak.bytes ? evaluate(&evaluator, edit).bytes : peak.bytes;
        if (after < peak.bytes && peak.bytes - after >= peak.bytes / 100) {
            VEC_PUSH(arena, &savings.each, (ChangeSaving){advice, after});
        }
        edit_clear(edit);
    }
    VEC_SORT(&savings.each, saving_order);
    savings.peak_after_free = peak_with_free_changes(&evaluator, edit, account, &savings);
    arena_free(scratch);
    return savings;
}
