/* A workload as it would have been, given as its differences from the recorded one. Several changes
 * can go into one edit. */
#ifndef SNAPVIZ_CHANGES_EDIT_EDIT_H
#define SNAPVIZ_CHANGES_EDIT_EDIT_H

#include "allocator/rules.h"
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

/* An edit and its evaluation take several bytes for each event, so few threads hold one each. */
static inline int jobs_for_edits(int jobs) {
    enum { MOST_EDITS_AT_ONCE = 2 };
    return (int)min_i64(jobs, MOST_EDITS_AT_ONCE);
}

Edit *edit_new(Arena *arena, const Recording *recording);
/* Makes it the recorded workload again, at a cost that follows what was edited. */
void edit_clear(Edit *edit);
bool edit_is_empty(const Edit *edit);

/* A request is never freed later than recorded, nor before it is born. */
void edit_free_at(Edit *edit, uint32_t request, Moment moment);
void edit_resize(Edit *edit, uint32_t request, int64_t size);
void edit_remake(Edit *edit, uint32_t request, Moment born, Moment freed);

static inline int64_t scaled_size(int64_t size, double factor) {
    double exact = min_double((double)size * factor, (double)MAX_SIZE);
    int64_t whole = (int64_t)exact;
    return whole + ((double)whole < exact);
}

static inline Revision edited_request(const Edit *edit, uint32_t index) {
    const Request *request = request_at(&edit->recording->run, index);
    Revision revision = edit->revision_of[index] != 0
                            ? edit->revisions.items[edit->revision_of[index] - 1]
                            : (Revision){index, request->freed, request->size};
    if (edit->follows_batch && edit->follows_batch[index]) {
        revision.size = scaled_size(revision.size, edit->batch_factor);
    }
    return revision;
}

/* The recorded block where the size is unchanged, else the rounded size. */
static inline int64_t edited_block_size(const Edit *edit, Revision revision) {
    const Run *run = &edit->recording->run;
    if (revision.size == request_at(run, revision.request)->size) {
        return block_of(run, revision.request).size;
    }
    return revision.size == 0 ? 0 : rounded_size(&edit->recording->settings, revision.size);
}

/* Remade requests follow the recorded ones, and the whole is no longer in order of birth. */
Workload edited_workload(Arena *arena, const Edit *edit);

#endif
