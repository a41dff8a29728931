/* Changes to a program whose effect on its workload can be worked out. */
#ifndef SNAPVIZ_CHANGES_KINDS_CHANGE_H
#define SNAPVIZ_CHANGES_KINDS_CHANGE_H

#include "changes/edit/edit.h"

/* How far snapviz goes with a change that nobody asked for. */
typedef enum {
    OFFER_SAVING, /* it is listed among the savings, and tried against an OOM */
    OFFER_REMEDY, /* it is only tried against an OOM */
} ChangeOffer;

/* A row for each change: its kind, name, parameter, basis, price and offer, and the function that
 * makes its edit. render/text/change_words.c has the other row that it needs. */
// clang-format off
#define EACH_CHANGE(ROW) \
    ROW(ZERO_GRAD_FIRST,     "zero_grad_first",     NULL, REPLAY,   FREE,     SAVING, zero_gradients_first) \
    ROW(RELEASE_OUTPUTS,     "release_outputs",     NULL, REPLAY,   FREE,     SAVING, release_outputs) \
    ROW(FUSED_OPTIMIZER,     "fused_optimizer",     NULL, REPLAY,   FREE,     SAVING, fuse_optimizer) \
    ROW(FIX_LEAK,            "fix_leak",            NULL, REPLAY,   FREE,     SAVING, fix_leaks) \
    ROW(NO_GRAD,             "no_grad",             NULL, ESTIMATE, FREE,     SAVING, keep_no_graph) \
    ROW(LOAD_ON_CPU,         "load_on_cpu",         NULL, REPLAY,   FREE,     SAVING, load_on_cpu) \
    ROW(EFFICIENT_ATTENTION, "efficient_attention", NULL, ESTIMATE, NUMERICS, SAVING, drop_attention_scores) \
    ROW(CHECKPOINT,          "checkpoint",          NULL, ESTIMATE, SLOWER,   SAVING, checkpoint_layers) \
    ROW(BATCH,               "batch",               "F",  ESTIMATE, NUMERICS, SAVING, scale_batch) \
    ROW(EMPTY_CACHE,         "empty_cache",         NULL, REPLAY,   FREE,     REMEDY, empty_cache_before_capture)
// clang-format on

#define KIND_OF_ROW(kind, ...) CHANGE_##kind,
typedef enum { EACH_CHANGE(KIND_OF_ROW) CHANGE_KIND_COUNT } ChangeKind;

typedef struct {
    const char *name;
    const char *parameter; /* "F" for a factor, or NULL */
    Basis basis;
    Price price;
    ChangeOffer offer;
} ChangeRow;

extern const ChangeRow change_rows[CHANGE_KIND_COUNT];

typedef struct {
    ChangeKind kind;
    double value; /* of its parameter */
} Change;

typedef VEC(Change) ChangeVec;

/* How a change is made in the code at hand, where that is not the usual way. */
typedef enum {
    WAY_USUAL,
    WAY_NEED_WEIGHTS,    /* nn.MultiheadAttention returns its scores */
    WAY_SET_TO_NONE,     /* the gradients are zeroed in place */
    WAY_AFTER_STEP,      /* other passes come between the update and zero_grad() */
    WAY_NO_FOREACH,      /* one of torch.optim's that has no fused form on a GPU */
    WAY_OTHER_OPTIMIZER, /* the same, and it goes parameter by parameter already */
    WAY_IN_PLACE,        /* an optimizer that is not one of torch.optim's */
    WAY_AFTER_OOM,       /* the program caught one, and kept the pass that failed */
    WAY_PILE_UP,         /* what grows is no leak, so it may be kept on purpose */
} Way;

/* What a change found to work on. */
typedef struct {
    FrameId line;     /* the one to change; 0 where that is the site of the blocks concerned */
    Site second_line; /* that needs the same change; its text may be NULL */
    Way way;
    Frameworks frameworks; /* those whose option makes the change, if any has one */
    bool has_no_line;      /* where `line` is 0, the site of the blocks will not do either */
    bool frees_before_backward;
    bool takes_as_unsaved; /* a block that the backward pass might need after all */
    bool keeps_graph;      /* a whole pass's blocks outlive its backward pass */
} ChangeClues;

/* The change's edit of the account. `clues` say where to make it for the sake of the memory at
 * `moment`. */
Edit *change_edit(Arena *arena, const Account *account, Change change, Moment moment,
                  ChangeClues *clues);

/* "batch=0.5", or the kind's own name. */
const char *change_name(Arena *arena, Change change);
/* The names, separated by '|'. */
const char *change_names(Arena *arena);
bool change_named(const char *name, Change *change);

#endif
