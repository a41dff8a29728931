/* Without annotations, a step is marked by a stack that keeps recurring. The danger is to take a
 * loop over layers or parameters for the loop over steps. Those loops stay within one phase, so a
 * stack counts only once for each unbroken run of its phase. */
#include "program/steps.h"

#include "base/key_ids.h"
#include "base/text.h"

/* Annotations that come once a step, best first, in lower case. */
static const char *const step_names[] = {
    "profilerstep", "optimizer.step#",      "step",
    "train_step",   "training_step",        "train step",
    "iter",         "optimizer.zero_grad#", "enumerate(dataloader)",
};

/* Allocations passed so far, not counting those of set-up. */
typedef struct {
    int64_t all;
    int64_t freed;  /* at some time */
    int64_t phased; /* made in a forward pass, a backward pass or an optimizer */
} Tally;

/* A stack, as a candidate for marking the steps. */
typedef struct {
    uint32_t count;
    uint32_t last_run;
    Phase phase;
    Tally first;
    Tally last;
    int64_t last_gap;
    int64_t even_gaps;   /* those about as long as the one before */
    int64_t phased_gaps; /* those in which the model or the optimizer ran */
} Marker;

typedef VEC(Marker) MarkerVec;

typedef struct {
    const Recording *recording;
    Window window;
    const uint8_t *phases;
    bool by_size; /* no stacks were recorded, so sizes stand in for them */
    KeyIds sizes;

    size_t next; /* allocation */
    Tally tally;
    Phase phase;
    uint32_t run;
} Walk;

typedef struct {
    uint32_t marker;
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
            if (peak->count >= FEWEST_STEPS && peak->kind == RANGE_ANNOTATION &&
                starts_with(lower_case(arena, peak->name), step_names[name])) {
                return steps_of_family(arena, ranges, family);
            }
        }
    }
    return (MomentVec){0};
}

static bool is_traced(const Recording *recording, Window window, const Request *allocation) {
    return allocation->born > window.first &&
           allocation->born <= event_of_moment(&recording->run.workload, window.last) &&
           !allocation->is_amount;
}

static Phase run_phase(const Walk *walk, StackId stack) {
    Phase phase = walk->by_size ? PHASE_OTHER : walk->phases[stack];
    bool is_backward = phase == PHASE_RECOMPUTE || (stack == 0 && !walk->by_size);
    return is_backward ? PHASE_BACKWARD : phase;
}

static bool can_mark_steps(const Walk *walk, const Request *allocation, Phase phase) {
    /* A profile logs in-place updates as stackless allocations, in the middle of any phase. */
    bool is_update = allocation->stack == 0 && walk->recording->snapshot->tells.categories;
    return is_traced(walk->recording, walk->window, allocation) && phase != PHASE_SETUP &&
           phase != PHASE_MODEL_SETUP && phase != PHASE_WORKSPACE && !is_update;
}

static bool next_sighting(Walk *walk, Sighting *sighting) {
    const RequestVec *allocations = &walk->recording->run.workload.requests;
    while (walk->next < allocations->count) {
        const Request *allocation = &allocations->items[walk->next++];
        Phase phase = run_phase(walk, allocation->stack);
        if (can_mark_steps(walk, allocation, phase)) {
            walk->run += phase != walk->phase || phase < PHASE_FORWARD;
            walk->phase = phase;
            walk->tally.all++;
            walk->tally.freed += allocation->freed != NEVER;
            walk->tally.phased += phase >= PHASE_FORWARD && allocation->stack != 0;
            sighting->marker = walk->by_size ? key_id(&walk->sizes, (uint64_t)allocation->size)
                                             : allocation->stack;
            sighting->moment = allocation->born - 1;
            return true;
        }
    }
    return false;
}

/* Returns false if the marker has already been seen in this run. */
static bool note_sighting(Marker *marker, const Walk *walk) {
    if (marker->count > 0 && marker->last_run == walk->run) {
        return false;
    }
    if (marker->count++ == 0) {
        marker->first = walk->tally;
    } else {
        int64_t gap = walk->tally.all - marker->last.all;
        marker->even_gaps += gap * 2 <= marker->last_gap * 3 && marker->last_gap * 2 <= gap * 3;
        marker->phased_gaps += walk->tally.phased > marker->last.phased;
        marker->last_gap = gap;
    }
    marker->last = walk->tally;
    marker->last_run = walk->run;
    marker->phase = walk->phase;
    return true;
}

static bool marks_steps(const Marker *marker, const Tally *total) {
    if (marker->count < FEWEST_STEPS) {
        return false;
    }
    int64_t gaps = marker->count - 1;
    int64_t span = marker->last.all - marker->first.all;
    bool covers_half = (span + span / gaps) * 2 >= total->all;
    /* A loop that allocates one thing, or frees nothing, is filling a cache or loading a model. */
    bool does_work = span >= 2 * gaps && marker->last.freed - marker->first.freed >= gaps;
    bool runs_the_model = total->phased == 0 || marker->phased_gaps * 2 > gaps;
    /* An occasional evaluation makes some gaps long. Changing phase is evidence enough anyway. */
    bool is_regular = marker->phase >= PHASE_FORWARD || marker->even_gaps * 2 >= gaps - 1;
    return covers_half && does_work && runs_the_model && is_regular;
}

/* The optimizer runs exactly once a step. Failing that, most markers agree on the number of steps.
 * With no phases a loop over layers would win that vote, so the outermost loop is taken, unless it
 * has a single marker, as a line that logs every so often has. */
static int64_t marker_merit(const Marker *marker, const Tally *total, uint32_t votes) {
    const int64_t decisive = (int64_t)1 << 32;
    if (total->phased > 0) {
        return votes + (marker->phase == PHASE_OPTIMIZER ? decisive : 0);
    }
    return UINT32_MAX - marker->count + (votes > 1 ? decisive : 0);
}

static uint32_t best_marker(Arena *arena, const MarkerVec *markers, const Tally *total) {
    uint32_t *votes = NEW_ARRAY(arena, uint32_t, (size_t)total->all + 1);
    for (size_t i = 0; i < markers->count; i++) {
        votes[markers->items[i].count] += marks_steps(&markers->items[i], total);
    }
    uint32_t best = NO_INDEX;
    int64_t best_merit = -1;
    for (uint32_t i = 0; i < markers->count; i++) {
        const Marker *marker = &markers->items[i];
        if (!marks_steps(marker, total)) {
            continue;
        }
        int64_t merit = marker_merit(marker, total, votes[marker->count]);
        if (merit > best_merit ||
            (merit == best_merit && marker->first.all < markers->items[best].first.all)) {
            best = i;
            best_merit = merit;
        }
    }
    return best;
}

static bool lacks_stacks(const Recording *recording, Window window) {
    for (size_t i = 0; i < recording->run.workload.requests.count; i++) {
        const Request *allocation = &recording->run.workload.requests.items[i];
        if (allocation->stack != 0 && is_traced(recording, window, allocation)) {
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
        note_sighting(&markers.items[sighting.marker], &walk);
    }
    uint32_t best = best_marker(scratch, &markers, &walk.tally);
    MomentVec steps = {0};
    Marker chosen = {0};
    for (walk = *start; best != NO_INDEX && next_sighting(&walk, &sighting);) {
        if (sighting.marker == best && note_sighting(&chosen, &walk)) {
            VEC_PUSH(arena, &steps, sighting.moment);
        }
    }
    return steps;
}

MomentVec steps_find(Arena *arena, const Recording *recording, Window window, const uint8_t *phases,
                     const Ranges *ranges) {
    MomentVec steps = annotated_steps(arena, ranges);
    if (steps.count >= FEWEST_STEPS) {
        return steps;
    }
    if (!recording->snapshot->tells.sites) {
        return (MomentVec){0}; /* it has no sites to blame */
    }
    Arena *scratch = arena_new(arena);
    Walk start = {recording, window, phases, lacks_stacks(recording, window),
                  .sizes = {.arena = scratch}};
    steps = repeated_steps(arena, scratch, &start);
    arena_free(scratch);
    return steps;
}
