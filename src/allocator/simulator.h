/* A model of PyTorch's native caching allocator: a workload goes in, and a placement comes out. */
#ifndef SNAPVIZ_ALLOCATOR_SIMULATOR_H
#define SNAPVIZ_ALLOCATOR_SIMULATOR_H

#include "allocator/settings.h"
#include "workload/run.h"

/* How much the allocator may take. */
typedef struct {
    Staircase capacity;   /* empty for no limit */
    bool is_cap;          /* a per-process cap, and not the device being full */
    int64_t device_total; /* what a memory fraction is a fraction of; or NO_LIMIT */
} Limits;

typedef struct {
    const Run *recorded;      /* for its first state, and the addresses of its segments */
    const Workload *workload; /* the recorded one, or an edit of it */
    Edges edges;              /* that workload's */
    Settings settings;
    Limits limits;
    bool ties_by_age;   /* as from PyTorch 2.13; before, ties go by address */
    bool starts_afresh; /* older blocks are placed anew, instead of where they were */
    bool stops_at_difference;
    bool wants_placement;
} Scenario;

typedef enum {
    ENDING_FITS,
    ENDING_FAILS,
    ENDING_GETS_PAST, /* the OOM that ended the recording; what follows is unknown */
    ENDING_DIFFERS,   /* from the recorded placement, if the scenario stops at that */
} Ending;

/* The capacity less what was in use. Both are UNKNOWN where the replay did not get past a failure.
 */
typedef struct {
    int64_t least;      /* on the way there, since the failure before */
    int64_t at_request; /* once that is served */
} Room;

typedef struct {
    Ending ending;
    Moment moment; /* of that ending; then, for a failure, the request's size and stack */
    int64_t size;
    StackId stack;
    int64_t reserved; /* at that moment */
    int64_t peak_allocated;
    int64_t peak_active;
    int64_t peak_reserved;
    Room *rooms;         /* by recorded failure */
    Placement placement; /* if wanted; a request that was never reached has a block of no size */
} Simulation;

Simulation simulate(Arena *arena, const Scenario *scenario);

Limits limits_of_device(Arena *arena, int64_t capacity);

#endif
