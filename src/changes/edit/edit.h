/* A workload as it would have been, given as its differences from an account's. Edits merge in any
 * order: scalings multiply, the earlier free wins, and added blocks add up. */
#ifndef SNAPVIZ_CHANGES_EDIT_EDIT_H
#define SNAPVIZ_CHANGES_EDIT_EDIT_H

#include "allocator/rules.h"
#include "program/tensors/tensors.h"

typedef struct {
    uint32_t tensor;
    Moment freed;
    double factor; /* of its size; 0 if it is never made */
} Revision;

/* A further block. It has the stack and the route of another, and scales with what that does. */
typedef struct {
    uint32_t like;
    Moment born;
    Moment freed;
    bool is_copy; /* whatever resizes the other block resizes this one too */
    int64_t size;
} Addition;

typedef struct {
    Arena *arena;
    const Account *account;
    const Run *run;
    double factors[SCALING_COUNT];
    uint32_t *revision_of; /* by tensor: its position plus one, or 0 */
    VEC(Revision) revisions;
    VEC(Addition) additions;
    FlushVec flushes;
} Edit;

/* An edit and its evaluation take several bytes for each event, so few threads hold one each. */
static inline int jobs_for_edits(int jobs) {
    enum { MOST_EDITS_AT_ONCE = 2 };
    return (int)min_i64(jobs, MOST_EDITS_AT_ONCE);
}

Edit *edit_new(Arena *arena, const Account *account);
bool edit_is_empty(const Edit *edit);
void edit_merge(Edit *edit, const Edit *other);

/* A request is never freed later than recorded, nor before it is born. */
void edit_free_at(Edit *edit, uint32_t request, Moment moment);
void edit_scale(Edit *edit, uint32_t tensor, double factor);
/* A block that would be freed after the end is never freed. */
void edit_add(Edit *edit, Addition addition);
/* Adds the same request once more. */
void edit_remake(Edit *edit, uint32_t request, Moment born, Moment freed);

static inline double edited_factor(const Edit *edit, uint32_t tensor) {
    uint32_t position = edit->revision_of[tensor];
    return edit->factors[edit->account->tensors.items[tensor].scaling] *
           (position != 0 ? edit->revisions.items[position - 1].factor : 1);
}

static inline Moment edited_free(const Edit *edit, uint32_t request) {
    uint32_t position = edit->revision_of[request];
    return position != 0 ? edit->revisions.items[position - 1].freed
                         : request_at(edit->run, request)->freed;
}

static inline bool edit_touches(const Edit *edit, uint32_t request) {
    return edit->revision_of[request] != 0 ||
           edit->factors[edit->account->tensors.items[request].scaling] != 1;
}

/* It rounds up, but not by the last bits of the factor, which depend on the order of its terms. */
static inline int64_t scaled_size(int64_t size, double factor) {
    if (factor == 1) {
        return size;
    }
    double exact = min_double((double)size * factor * (1 - 1e-14), (double)MAX_SIZE);
    int64_t whole = (int64_t)exact;
    return whole + ((double)whole < exact);
}

/* The recorded block where the size is unchanged, else the rounded size. */
static inline int64_t resized_block(const Edit *edit, uint32_t request, int64_t size) {
    if (size == request_at(edit->run, request)->size) {
        return block_of(edit->run, request).size;
    }
    return size == 0 ? 0 : rounded_size(&edit->account->program->recording->settings, size);
}

static inline int64_t edited_block_size(const Edit *edit, uint32_t request) {
    return resized_block(
        edit, request,
        scaled_size(request_at(edit->run, request)->size, edited_factor(edit, request)));
}

int64_t added_block_size(const Edit *edit, Addition addition);

/* Added requests follow the recorded ones, and the whole is no longer in order of birth. */
Workload edited_workload(Arena *arena, const Edit *edit);

#endif
