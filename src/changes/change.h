/* Changes to a program whose effect on its workload can be worked out. */
#ifndef SNAPVIZ_CHANGES_CHANGE_H
#define SNAPVIZ_CHANGES_CHANGE_H

#include "changes/edit.h"
#include "program/growth.h"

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

/* What a change found to work on. */
typedef struct {
    FrameId line;          /* the one to change; 0 where that is the site of the blocks concerned */
    bool zeroes_in_place;  /* the gradients are never set to None */
    bool is_own_optimizer; /* not one of torch.optim's */
    bool frees_before_backward;
    bool keeps_graph; /* a whole pass's blocks outlive its backward pass */
    int64_t layers;   /* in one pass */
} ChangeClues;

/* Adds the change to an edit. */
ChangeClues change_apply(Edit *edit, const Account *account, Change change);

/* "batch=0.5", or the kind's own name. */
const char *change_name(Arena *arena, Change change);
/* The names, separated by '|'. */
const char *change_names(Arena *arena);
bool change_named(const char *name, Change *change);
Basis change_basis(ChangeKind kind);
Price change_price(ChangeKind kind);

#endif
