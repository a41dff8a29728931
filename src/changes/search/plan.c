#include "changes/search/plan.h"

#include "base/text.h"
#include "program/stacks/site_totals.h"

static void describe_removed(Arena *arena, Advice *advice, const Edit *edit, Moment moment) {
    SiteTally tally = site_tally_new(arena, edit->account->attribution);
    for (uint32_t i = NO_INDEX; next_allocated(edit->run, moment, &i);) {
        if (!edit_touches(edit, i)) {
            continue;
        }
        int64_t left = edited_free(edit, i) > moment ? edited_block_size(edit, i) : 0;
        if (left < block_of(edit->run, i).size) {
            site_tally_add(&tally, site_of(tally.attribution, request_at(edit->run, i)),
                           block_of(edit->run, i).size - left);
        }
    }
    SiteTotalVec removed = site_tally_finish(&tally);
    for (size_t i = removed.count; i-- > 0;) {
        advice->bytes += removed.items[i].bytes;
        advice->holder = removed.items[i].site.function ? removed.items[i].site : advice->holder;
    }
}

/* Nobody can be asked to edit an installed library. */
static Site own_line(Arena *arena, Site site) {
    bool is_own =
        site.file && site.line != 0 && !*package_path(site.file, normalised_path(arena, site.file));
    return is_own ? site : (Site){0};
}

/* A free change mends a habit of the program's, so the recording itself has to show that habit. The
 * two that concern the update are the exceptions, since a first step seldom gets that far. */
static void heed_recording(Arena *scratch, Advice *advice, const Account *completed) {
    ChangeKind kind = advice->change.kind;
    ChangeClues clues;
    bool shows = !edit_is_empty(
        change_edit(scratch, completed->recorded, advice->change, completed->cut, &clues));
    bool needs_showing = change_rows[kind].price == PRICE_FREE && kind != CHANGE_ZERO_GRAD_FIRST &&
                         kind != CHANGE_FUSED_OPTIMIZER;
    if (shows) {
        advice->clues = clues;
    } else {
        advice->clues.is_assumed = true;
        advice->clues.is_withheld |= needs_showing;
    }
}

Edit *plan_add(Arena *arena, Arena *scratch, Plan *plan, const Account *account, Change change,
               Moment moment) {
    Advice advice = {change};
    Edit *edit = change_edit(scratch, account, change, moment, &advice.clues);
    advice.has_effect = !edit_is_empty(edit);
    if (advice.has_effect) {
        describe_removed(scratch, &advice, edit, moment);
    }
    if (advice.has_effect && account->recorded) {
        heed_recording(scratch, &advice, account);
    }
    uint32_t failure = tensor_of_failure(edit->run, failure_at(&edit->run->workload, moment));
    advice.spares_request = failure < account->tensors.count && edited_factor(edit, failure) < 1;
    if (advice.clues.line != 0) {
        advice.site = site_of_frame(account->attribution, advice.clues.line);
    } else if (!advice.clues.has_no_line) {
        advice.site = advice.holder;
    }
    advice.site = own_line(scratch, advice.site);
    advice.clues.second_line = own_line(scratch, advice.clues.second_line);
    VEC_PUSH(arena, &plan->changes, advice);
    return edit;
}

Edit *plan_edit(Arena *arena, const Plan *plan, const Account *account) {
    ChangeClues clues;
    if (plan->changes.count == 1) {
        return change_edit(arena, account, plan->changes.items->change, START, &clues);
    }
    Edit *edit = edit_new(arena, account);
    for (size_t i = 0; i < plan->changes.count; i++) {
        Arena *scratch = arena_new(arena);
        edit_merge(edit,
                   change_edit(scratch, account, plan->changes.items[i].change, START, &clues));
        arena_free(scratch);
    }
    return edit;
}

const Advice *plan_change(const Plan *plan, ChangeKind kind) {
    for (size_t i = 0; i < plan->changes.count; i++) {
        if (plan->changes.items[i].change.kind == kind) {
            return &plan->changes.items[i];
        }
    }
    return NULL;
}

Basis plan_basis(const Plan *plan) {
    int64_t basis = BASIS_REPLAY;
    for (size_t i = 0; i < plan->changes.count; i++) {
        basis = max_i64(basis, change_rows[plan->changes.items[i].change.kind].basis);
    }
    return (Basis)basis;
}

/* Blocks that may not be split are given back and asked for again more often. */
Price plan_price(const Plan *plan) {
    bool limits_splits = plan->setting.value && text_equal(plan->setting.key, "max_split_size_mb");
    int64_t price = limits_splits ? PRICE_SLOWER : PRICE_FREE;
    for (size_t i = 0; i < plan->changes.count; i++) {
        const Advice *advice = &plan->changes.items[i];
        price = max_i64(price, change_price(advice->change.kind, &advice->clues));
    }
    return (Price)price;
}
