/* A workload with one placement of it, and the totals that follow. Totals are kept only at
 * checkpoints; those of any other moment are a short walk away. */
#ifndef SNAPVIZ_WORKLOAD_RUN_H
#define SNAPVIZ_WORKLOAD_RUN_H

#include "model/summary.h"
#include "workload/edges.h"
#include "workload/placement.h"

typedef struct {
    int64_t allocated;
    int64_t active;
    int64_t requested;
} Totals;

typedef struct Checkpoint Checkpoint;

typedef struct {
    Workload workload;
    Placement placement;
    bool knows[MEASURE_COUNT];
    /* Set by run_add_up(). */
    Edges edges;
    const Checkpoint *checkpoints;
    const Window *cohorts; /* for each COHORT requests in a row: when any of them is active */
} Run;

enum { COHORT = 64 };

void run_add_up(Arena *arena, Run *run);

static inline const Request *request_at(const Run *run, size_t index) {
    return &run->workload.requests.items[index];
}

static inline size_t request_count(const Run *run) {
    return run->workload.requests.count;
}

static inline Placed block_of(const Run *run, size_t request) {
    return run->placement.blocks.items[request];
}

/* Moves `index`, which starts as NO_INDEX, to the next request that is active at some moment of the
 * window. In a long run that skips nearly all the others unread. */
static inline bool next_active(const Run *run, Window window, uint32_t *index) {
    for (size_t i = (uint32_t)(*index + 1); i < request_count(run); i++) {
        Window cohort = run->cohorts[i / COHORT];
        if (i % COHORT == 0 && (cohort.first > window.last || cohort.last < window.first)) {
            i += COHORT - 1;
        } else if (request_at(run, i)->born <= window.last &&
                   request_at(run, i)->released > window.first) {
            *index = (uint32_t)i;
            return true;
        }
    }
    return false;
}

/* The same for those that are allocated at a moment. */
bool next_allocated(const Run *run, Moment moment, uint32_t *index);

/* Reads totals at moments that never go back. Start one as {.run = run}. */
typedef struct {
    const Run *run;
    size_t next_edge;
    Totals totals;
} TotalsReader;

Totals totals_read(TotalsReader *reader, Moment moment);

static inline Totals run_totals(const Run *run, Moment moment) {
    return totals_read(&(TotalsReader){.run = run}, moment);
}

/* What the run does not know is UNKNOWN in these. */
int64_t run_reserved(const Run *run, Moment moment);
Measures run_measures(const Run *run, Moment moment);
/* Each measure's own maximum. */
Measures run_peaks(const Run *run, Window window);

/* The first moment of the window at which the most is allocated. */
Level run_highest(const Run *run, Window window);

#endif
