#include "changes/kinds/change.h"

#include "base/text.h"
#include "base/units.h"
#include "changes/kinds/editors.h"

#include <string.h>

#define LARGEST_BATCH_FACTOR 1024

static const struct {
    const char *name;
    Basis basis;
    Price price;
    void (*apply)(Editor *editor);
} kinds[CHANGE_KIND_COUNT] = {
    [CHANGE_ZERO_GRAD_FIRST] = {"zero_grad_first", BASIS_REPLAY, PRICE_FREE, zero_gradients_first},
    [CHANGE_RELEASE_OUTPUTS] = {"release_outputs", BASIS_REPLAY, PRICE_FREE, release_outputs},
    [CHANGE_FUSED_OPTIMIZER] = {"fused_optimizer", BASIS_REPLAY, PRICE_FREE, fuse_optimizer},
    [CHANGE_FIX_LEAK] = {"fix_leak", BASIS_REPLAY, PRICE_FREE, fix_leaks},
    [CHANGE_NO_GRAD] = {"no_grad", BASIS_ESTIMATE, PRICE_FREE, keep_no_graph},
    [CHANGE_LOAD_ON_CPU] = {"load_on_cpu", BASIS_REPLAY, PRICE_FREE, load_on_cpu},
    [CHANGE_EFFICIENT_ATTENTION] = {"efficient_attention", BASIS_ESTIMATE, PRICE_NUMERICS,
                                    drop_attention_scores},
    [CHANGE_CHECKPOINT] = {"checkpoint", BASIS_ESTIMATE, PRICE_SLOWER, checkpoint_layers},
    [CHANGE_BATCH] = {"batch", BASIS_ESTIMATE, PRICE_NUMERICS, scale_batch},
    [CHANGE_EMPTY_CACHE] = {"empty_cache", BASIS_REPLAY, PRICE_FREE, empty_cache_before_capture},
};

ChangeClues change_apply_for(Edit *edit, const Account *account, Change change, Moment moment) {
    Editor editor = {arena_new(edit->arena), edit,    account->program, account->program->run,
                     account->categories,    account, change.factor,    moment};
    kinds[change.kind].apply(&editor);
    arena_free(editor.scratch);
    return editor.clues;
}

void change_apply(Edit *edit, const Account *account, Change change) {
    change_apply_for(edit, account, change, START);
}

const char *change_name(Arena *arena, Change change) {
    return change.kind == CHANGE_BATCH
               ? arena_printf(arena, "batch=%s", decimal_text(change.factor, 6).text)
               : kinds[change.kind].name;
}

const char *change_names(Arena *arena) {
    const char *names = kinds[0].name;
    for (ChangeKind kind = 1; kind < CHANGE_KIND_COUNT; kind++) {
        names = arena_printf(arena, "%s|%s%s", names, kinds[kind].name,
                             kind == CHANGE_BATCH ? "=F" : "");
    }
    return names;
}

bool change_named(const char *name, Change *change) {
    static const char batch[] = "batch=";
    if (starts_with(name, batch)) {
        change->kind = CHANGE_BATCH;
        return parse_decimal(name + strlen(batch), &change->factor) && change->factor > 0 &&
               change->factor <= LARGEST_BATCH_FACTOR;
    }
    for (*change = (Change){0}; change->kind < CHANGE_KIND_COUNT; change->kind++) {
        if (change->kind != CHANGE_BATCH && text_equal(name, kinds[change->kind].name)) {
            return true;
        }
    }
    return false;
}

Basis change_basis(ChangeKind kind) {
    return kinds[kind].basis;
}

Price change_price(ChangeKind kind) {
    return kinds[kind].price;
}
