/* Changes to a program whose effect on its workload can be worked out. */
#ifndef SNAPVIZ_CHANGES_KINDS_CHANGE_H
#define SNAPVIZ_CHANGES_KINDS_CHANGE_H

#include "changes/edit/edit.h"
#include "program/growth/growth.h"

typedef enum {
    CHANGE_ZERO_GRAD_FIRST,
    CHANGE_RELEASE_OUTPUTS,
    CHANGE_FUSED_OPTIMIZER,
    CHANGE_FIX_LEAK,
    CHANGE_NO_GRAD,
    CHANGE_LOAD_ON_CPU,
    CHANGE_EFFICIENT_ATTENTION,
    CHANGE_CHECKPOINT,
    CHANGE_BATCH,
    CHANGE_EMPTY_CACHE, /* before a graph is captured */
    CHANGE_KIND_COUNT,
} ChangeKind;

typedef struct {
    ChangeKind kind;
    double factor; /* of the batch */
} Change;

typedef VEC(Change) ChangeVec;

/* All that a change is worked out from. */
typedef struct {
    const Program *program;
    const Attribution *attribution;
    const Growths *growths;
    const uint8_t *categories;
} Account;

/* How a change is made in the code at hand, where that is not the usual way. */
typedef enum {
    WAY_USUAL,
    WAY_TRANSFORMERS,    /* Hugging Face's library has an option for it */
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
    bool frees_before_backward;
    bool takes_as_unsaved; /* a block that the backward pass might need after all */
    bool keeps_graph;      /* a whole pass's blocks outlive its backward pass */
} ChangeClues;

/* Adds the change to an edit. */
void change_apply(Edit *edit, const Account *account, Change change);
/* The same, and says where to make it for the sake of the memory at `moment`. */
ChangeClues change_apply_for(Edit *edit, const Account *account, Change change, Moment moment);

/* "batch=0.5", or the kind's own name. */
const char *change_name(Arena *arena, Change change);
/* The names, separated by '|'. */
const char *change_names(Arena *arena);
bool change_named(const char *name, Change *change);
Basis change_basis(ChangeKind kind);
Price change_price(ChangeKind kind);

#endif
