/* Changes to a program whose effect on its workload can be worked out. */
#ifndef SNAPVIZ_CHANGES_KINDS_CHANGE_H
#define SNAPVIZ_CHANGES_KINDS_CHANGE_H

#include "changes/edit/edit.h"

/* How far snapviz goes with a change that nobody asked for. */
typedef enum {
    OFFER_SAVING, /* it is listed among the savings, and tried against an OOM */
    OFFER_REMEDY, /* it is only tried against an OOM */
    OFFER_PLAN,   /* it may only be part of a plan */
    OFFER_NEVER,  /* it is only answered when asked for */
} ChangeOffer;

/* What follows the '=' in a change's name. */
typedef enum {
    PARAMETER_NONE,
    PARAMETER_FACTOR,
    PARAMETER_COUNT,
    PARAMETER_CHOICE, /* of an optimizer, which is the only choice that a change has */
} ChangeParameter;

typedef enum { OPTIMIZER_8BIT = 1, OPTIMIZER_SGD, LAST_OPTIMIZER = OPTIMIZER_SGD } OptimizerChoice;

/* A row for each change: its kind, name, parameter, basis, price and offer, and the function that
 * makes its edit. It also needs one in render/text/change_words.c and in instructions/plain.c. */
// clang-format off
#define EACH_CHANGE(ROW) \
    ROW(ZERO_GRAD_FIRST,     "zero_grad_first",     NONE,   REPLAY,   FREE,     SAVING, zero_gradients_first) \
    ROW(RELEASE_OUTPUTS,     "release_outputs",     NONE,   REPLAY,   FREE,     SAVING, release_outputs) \
    ROW(FUSED_OPTIMIZER,     "fused_optimizer",     NONE,   REPLAY,   FREE,     SAVING, fuse_optimizer) \
    ROW(FIX_LEAK,            "fix_leak",            NONE,   REPLAY,   FREE,     SAVING, fix_leaks) \
    ROW(NO_GRAD,             "no_grad",             NONE,   ESTIMATE, FREE,     SAVING, keep_no_graph) \
    ROW(LOAD_ON_CPU,         "load_on_cpu",         NONE,   REPLAY,   FREE,     SAVING, load_on_cpu) \
    ROW(FREEZE,              "freeze",              NONE,   ESTIMATE, FREE,     SAVING, freeze_unowned) \
    ROW(EFFICIENT_ATTENTION, "efficient_attention", NONE,   ESTIMATE, NUMERICS, SAVING, drop_attention_scores) \
    ROW(CHECKPOINT,          "checkpoint",          NONE,   ESTIMATE, SLOWER,   SAVING, checkpoint_layers) \
    ROW(BATCH,               "batch",               FACTOR, ESTIMATE, NUMERICS, SAVING, scale_batch) \
    ROW(EMPTY_CACHE,         "empty_cache",         NONE,   REPLAY,   FREE,     REMEDY, empty_cache_before_capture) \
    ROW(EVAL_BATCH,          "eval_batch",          FACTOR, ESTIMATE, SLOWER,   SAVING, scale_evaluation_batch) \
    ROW(CHUNKED_LOSS,        "chunked_loss",        NONE,   ESTIMATE, SLOWER,   SAVING, chunk_loss) \
    ROW(MICRO_BATCHES,       "micro_batches",       COUNT,  ESTIMATE, SLOWER,   PLAN,   split_batch) \
    ROW(PURE_BF16,           "pure_bf16",           NONE,   ESTIMATE, NUMERICS, PLAN,   train_in_bf16) \
    ROW(OPTIMIZER,           "optimizer",           CHOICE, ESTIMATE, NUMERICS, PLAN,   replace_optimizer) \
    ROW(SHARD,               "shard",               COUNT,  ESTIMATE, SLOWER,   NEVER,  shard_weights)
// clang-format on

#define KIND_OF_ROW(kind, ...) CHANGE_##kind,
typedef enum { EACH_CHANGE(KIND_OF_ROW) CHANGE_KIND_COUNT } ChangeKind;

#define ONE_IF_SAVING(kind, name, parameter, basis, price, offer, apply)                           \
    (OFFER_##offer == OFFER_SAVING) +
enum { MOST_SAVINGS = EACH_CHANGE(ONE_IF_SAVING) 0 };

typedef struct {
    const char *name;
    ChangeParameter parameter;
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
    WAY_PILE_UP,         /* what grows may be kept on purpose */
    WAY_GATHERED,        /* what grows is the predictions that an evaluation gathers */
    WAY_TRAINING_MODE,   /* checkpointing is on, but idle while the model is in eval mode */
} Way;

/* What a change found to work on. */
typedef struct {
    FrameId line;     /* the one to change; 0 where that is the site of the blocks concerned */
    Site second_line; /* that needs the same change; its text may be NULL */
    Way way;
    ModuleId module;       /* the one to change, where the recorder names it */
    Frameworks frameworks; /* those that run the loop, and those of the code to change */
    Price price;           /* where the change costs more here than its row says */
    bool is_withheld;      /* it must not be offered, though it is answered when asked for */
    bool has_no_line;      /* where `line` is 0, the site of the blocks will not do either */
    bool is_assumed; /* the recording ended before it could show whether the change is needed */
    bool frees_before_backward;
    bool takes_as_unsaved;      /* a block that the backward pass might need after all */
    bool keeps_graph;           /* a whole pass's blocks outlive its backward pass */
    bool repeats_batch_norm;    /* which then updates its running averages twice */
    bool has_batch_norm;        /* whose statistics are those of one micro-batch */
    bool has_loss_across_batch; /* such as a contrastive one, which compares the samples */
    bool hides_loss;            /* the run ended before it, so it may be such a one */
} ChangeClues;

/* Of the change as it would be made in the code at hand. */
Price change_price(ChangeKind kind, const ChangeClues *clues);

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
