/* Without annotations, a step is marked by a stack that recurs at even intervals. The danger is to
 * take a loop over layers or parameters for the loop over steps. Those loops stay within one phase,
 * so a stack counts only once for each unbroken run of its phase. */
#include "analysis/steps.h"

#include "base/key_ids.h"
#include "base/text.h"

#include <math.h>

/* Annotations that come once a step, best first, in lower case. */
static const char *const step_names[] = {
    "profilerstep", "optimizer.step#",      "step",
    "train_step",   "training_step",        "train step",
    "iter",         "optimizer.zero_grad#", "enumerate(dataloader)",
};

/* The standard deviation of a marker's gaps may be at most this share of their mean. */
#define MOST_UNEVENNESS 0.5

typedef struct {
    uint32_t count;
    uint32_t last_run;
    int64_t first; /* positions among the sightings of all markers */
    int64_t last;
    double squared_gaps;
    int64_t freed_before_first; /* allocations passed that are freed at some time */
    int64_t freed_between;
    bool in_optimizer;
} Marker;

typedef struct {
    const History *history;
    const Phases *phases;
    bool by_size; /* no stacks were recorded, so sizes stand in for them */
    KeyIds sizes;

    size_t next;      /* allocation */
    int64_t position; /* allocations passed, not counting the model's set-up */
    int64_t freed;    /* those of them that are freed at some time */
    uint64_t run_key;
    uint32_t run;
    bool has_phases;
} Walk;

typedef struct {
    uint32_t marker;
    Phase phase;
    Moment moment;
} Sighting;

static MomentVec steps_of_family(Arena *arena, const Ranges *ranges, uint32_t family) {
    MomentVec steps = {0};
    for (size_t i = 0; i < ranges->annotations.count; i++) {
        const Range *range = &ranges->annotations.items[i];
        if (range->family == family && (steps.count == 0 || range->first > VEC_LAST(&steps))) {
            VEC_PUSH(arena, &steps, range->first);
        }
    }
    return steps;
}

static MomentVec annotated_steps(Arena *arena, const Ranges *ranges) {
    for (size_t name = 0; name < COUNT_OF(step_names); name++) {
        for (uint32_t family = 0; family < ranges->peaks.count; family++) {
            const RangePeak *peak = &ranges->peaks.items[family];
            if (peak->count >= FEWEST_STEPS && !peak->is_compile_context &&
                starts_with(lower_case(arena, peak->name), step_names[name])) {
                return steps_of_family(arena, ranges, family);
            }
        }
    }
    return (MomentVec){0};
}

static bool is_traced(const History *history, const Allocation *allocation) {
    return allocation->born > history->first && allocation->born <= history_last_event(history) &&
           !allocation->is_amount;
}

static Phase run_phase(const Walk *walk, StackId stack) {
    Phase phase = walk->phases->of_stack[stack];
    bool is_backward = phase == PHASE_RECOMPUTE || (stack == 0 && !walk->by_size);
    return is_backward ? PHASE_BACKWARD : phase;
}

static bool next_sighting(Walk *walk, Sighting *sighting) {
    const AllocationVec *allocations = &walk->history->allocations;
    while (walk->next < allocations->count) {
        const Allocation *allocation = &allocations->items[walk->next++];
        Phase phase = run_phase(walk, allocation->stack);
        /* A profile logs in-place updates as stackless allocations, in the middle of any phase. */
        bool is_update = allocation->stack == 0 && walk->history->snapshot->origin == ORIGIN_PROFILE_SNAPSHOT;
        if (!is_traced(walk->history, allocation) || phase == PHASE_MODEL_SETUP || is_update) {
            continue;
        }
        uint64_t run_key = pair_key(phase, walk->phases->model_call[allocation->stack]);
        walk->run += run_key != walk->run_key || phase == PHASE_OTHER;
        walk->run_key = run_key;
        walk->has_phases |= phase >= PHASE_FORWARD;
        walk->position++;
        walk->freed += allocation->freed != NEVER;
        uint32_t marker = walk->by_size ? key_id(&walk->sizes, (uint64_t)allocation->requested)
                                        : allocation->stack;
        *sighting = (Sighting){marker, phase, allocation->born - 1};
        return true;
    }
    return false;
}

/* Returns false if the marker has already been seen in this run. */
static bool note_sighting(Marker *marker, const Walk *walk) {
    if (marker->count > 0 && marker->last_run == walk->run) {
        return false;
    }
    if (marker->count++ == 0) {
        marker->first = walk->position;
        marker->freed_before_first = walk->freed;
    } else {
        double gap = (double)(walk->position - marker->last);
        marker->squared_gaps += gap * gap;
    }
    marker->last = walk->position;
    marker->freed_between = walk->freed - marker->freed_before_first;
    marker->last_run = walk->run;
    return true;
}

static bool is_regular(const Marker *marker, int64_t positions) {
    if (marker->count < FEWEST_STEPS) {
        return false;
    }
    double gaps = marker->count - 1;
    double mean = (double)(marker->last - marker->first) / gaps;
    double deviation = sqrt(fmax(marker->squared_gaps / gaps - mean * mean, 0));
    bool covers_half = mean * marker->count * 2 >= (double)positions;
    /* A loop that allocates one thing, or frees nothing, is filling a cache or building a model. */
    bool does_work = mean >= 2 && (double)marker->freed_between >= gaps;
    return covers_half && does_work && deviation <= MOST_UNEVENNESS * mean;
}

typedef VEC(Marker) MarkerVec;

/* The optimizer runs exactly once a step. Failing that, most markers agree on the number of steps.
 * With no phases a loop over layers would win that vote, so the outermost loop is taken. */
static int64_t marker_merit(const Marker *marker, const Walk *walk, uint32_t votes) {
    int64_t merit = walk->has_phases ? votes : UINT32_MAX - marker->count;
    return merit + (marker->in_optimizer ? (int64_t)1 << 32 : 0);
}

static uint32_t best_marker(Arena *arena, const MarkerVec *markers, const Walk *walk) {
    uint32_t *votes = NEW_ARRAY(arena, uint32_t, (size_t)walk->position + 1);
    for (size_t i = 0; i < markers->count; i++) {
        votes[markers->items[i].count] += is_regular(&markers->items[i], walk->position);
    }
    uint32_t best = NO_INDEX;
    int64_t best_merit = -1;
    for (uint32_t i = 0; i < markers->count; i++) {
        const Marker *marker = &markers->items[i];
        if (!is_regular(marker, walk->position)) {
            continue;
        }
        int64_t merit = marker_merit(marker, walk, votes[marker->count]);
        if (merit > best_merit ||
            (merit == best_merit && marker->first < markers->items[best].first)) {
            best = i;
            best_merit = merit;
        }
    }
    return best;
}

static bool lacks_stacks(const History *history) {
    for (size_t i = 0; i < history->allocations.count; i++) {
        const Allocation *allocation = &history->allocations.items[i];
        if (allocation->stack != 0 && is_traced(history, allocation)) {
            return false;
        }
    }
    return true;
}

static MomentVec repeated_steps(Arena *arena, Arena *scratch, const Walk *start) {
    Walk walk = *start;
    Sighting sighting;
    MarkerVec markers = {0};
    while (next_sighting(&walk, &sighting)) {
        while (sighting.marker >= markers.count) {
            VEC_PUSH(scratch, &markers, (Marker){0});
        }
        markers.items[sighting.marker].in_optimizer = sighting.phase == PHASE_OPTIMIZER;
        note_sighting(&markers.items[sighting.marker], &walk);
    }
    uint32_t best = best_marker(scratch, &markers, &walk);
    MomentVec steps = {0};
    Marker chosen = {0};
    for (walk = *start; best != NO_INDEX && next_sighting(&walk, &sighting);) {
        if (sighting.marker == best && note_sighting(&chosen, &walk)) {
            VEC_PUSH(arena, &steps, sighting.moment);
        }
    }
    return steps;
}

MomentVec steps_find(Arena *arena, const History *history, const Phases *phases,
                     const Ranges *ranges) {
    MomentVec steps = annotated_steps(arena, ranges);
    if (steps.count >= FEWEST_STEPS) {
        return steps;
    }
    if (history->snapshot->origin == ORIGIN_PROFILE_TIMELINE) {
        return (MomentVec){0}; /* it has no sites to blame */
    }
    Arena *scratch = arena_new(arena);
    Walk start = {history, phases, lacks_stacks(history), .sizes = {.arena = scratch}};
    steps = repeated_steps(arena, scratch, &start);
    arena_free(scratch);
    return steps;
}
