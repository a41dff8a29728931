/* A workload as it would have been, given as its differences from the recorded one. Several changes
 * can go into one edit. */
#ifndef SNAPVIZ_CHANGES_EDIT_H
#define SNAPVIZ_CHANGES_EDIT_H

#include "replay/recording.h"

/* A request's new end and size. */
typedef struct {
    uint32_t request;
    Moment freed;
    int64_t size; /* 0 if it is never made */
} Revision;

/* The same request, made once more. */
typedef struct {
    uint32_t request;
    Moment born;
    Moment freed;
} Remake;

typedef struct {
    Arena *arena;
    const Recording *recording;
    uint32_t *revision_of; /* by request: its position plus one, or 0 */
    VEC(Revision) revisions;
    VEC(Remake) remakes;
    const bool *follows_batch; /* by request; NULL unless `batch_factor` applies */
    double batch_factor;
    double *failure_factors; /* by failed request: what its size is multiplied by */
    FlushVec flushes;
} Edit;

Edit *edit_new(Arena *arena, const Recording *recording);
/* Makes it the recorded workload again, at a cost that follows what was edited. */
void edit_clear(Edit *edit);
bool edit_is_empty(const Edit *edit);

/* A request is never freed later than recorded, nor before it is born. */
void edit_free_at(Edit *edit, uint32_t request, Moment moment);
void edit_resize(Edit *edit, uint32_t request, int64_t size);
void edit_remake(Edit *edit, uint32_t request, Moment born, Moment freed);

Revision edited_request(const Edit *edit, uint32_t request);
/* The recorded block where the size is unchanged, else the rounded size. */
int64_t edited_block_size(const Edit *edit, Revision revision);
/* Remade requests follow the recorded ones, and the whole is no longer in order of birth. */
Workload edited_workload(Arena *arena, const Edit *edit);

#endif
