#include "view/excerpt.h"

#include "base/key_ids.h"
#include "base/ranking.h"

#include <math.h>
#include <string.h>

enum {
    /* Once some must go, a quarter of the limit draws the same picture and is quicker to make. */
    THINNING = 4,
    EVENTS_PER_ALLOCATION = 4,
    MOST_REMAINDER_GROUPS = 48,
    MOST_KEY_OOMS = 16,
    MOST_CHECKPOINT_OOMS = 2000,
};

/* Added to the weight of whatever exists at a key moment, to outrank everything else. */
#define ESSENTIAL ((int64_t)1 << 61)

typedef struct {
    Arena *arena;
    Arena *scratch;
    const DeviceStudy *device;
    const Run *run;
    Window window;
    Excerpt excerpt;
    MomentVec key_moments;
    uint8_t *stops; /* by moment + 1: whether the cursor can stop there */
    uint8_t *kept;  /* by allocation */
} Selection;

static int moment_order(const void *left, const void *right) {
    return ORDER(*(const Moment *)left, *(const Moment *)right);
}

static void sort_distinct(MomentVec *moments) {
    VEC_SORT(moments, moment_order);
    size_t kept = 0;
    for (size_t i = 0; i < moments->count; i++) {
        if (kept == 0 || moments->items[kept - 1] != moments->items[i]) {
            moments->items[kept++] = moments->items[i];
        }
    }
    moments->count = kept;
}

static void add_latest_ooms(Arena *arena, const DeviceStudy *device, size_t limit,
                            MomentVec *moments) {
    const OomVec *ooms = &device->summary->ooms;
    for (size_t i = ooms->count - min_size(ooms->count, limit); i < ooms->count; i++) {
        VEC_PUSH(arena, moments, (Moment)ooms->items[i].event);
    }
}

/* Size counts for more than lifetime, or nothing but weights would be kept. */
static int64_t lifetime_weight(const Selection *selection, Sampler *key_moments, Moment born,
                               Moment ended, int64_t size) {
    if (born > selection->window.last || ended < selection->window.first + 1) {
        return 0;
    }
    SampleRange at_key_moments = sampler_range(key_moments, born, ended);
    double moments = (double)window_overlap(selection->window, born, ended);
    int64_t weight = (int64_t)fmin((double)size * sqrt(moments), (double)ESSENTIAL / 2) + 1;
    return at_key_moments.first < at_key_moments.end ? ESSENTIAL + weight : weight;
}

/* Marks the heaviest in `kept`, and returns how many of positive weight it left out. */
static int64_t keep_heaviest(Arena *arena, const int64_t *weights, size_t count, size_t limit,
                             uint8_t *kept) {
    size_t present = 0;
    size_t essential = 0;
    for (size_t i = 0; i < count; i++) {
        present += weights[i] > 0;
        essential += weights[i] >= ESSENTIAL;
        kept[i] = weights[i] > 0;
    }
    if (present <= limit) {
        return 0;
    }
    memset(kept, 0, count);
    IndexVec heaviest =
        rank_largest(arena, weights, count, min_size(essential, limit) + limit / THINNING);
    for (size_t i = 0; i < heaviest.count; i++) {
        kept[heaviest.items[i]] = true;
    }
    return (int64_t)(present - heaviest.count);
}

static void add_stop(Selection *selection, Moment moment) {
    if (window_holds(selection->window, moment)) {
        selection->stops[moment + 1] = true;
    }
}

static void select_allocations(Selection *selection, size_t limit) {
    const RequestVec *allocations = &selection->run->workload.requests;
    Arena *scratch = arena_new(selection->scratch);
    Sampler sampler = {selection->key_moments.items, selection->key_moments.count, 0};
    int64_t *weights = NEW_ARRAY(scratch, int64_t, allocations->count);
    for (size_t i = 0; i < allocations->count; i++) {
        const Request *block = &allocations->items[i];
        weights[i] = lifetime_weight(selection, &sampler, block->born, block->released,
                                     block_of(selection->run, i).size);
    }
    selection->excerpt.merged_allocations =
        keep_heaviest(scratch, weights, allocations->count, limit, selection->kept);
    arena_free(scratch);
    for (uint32_t i = 0; i < allocations->count; i++) {
        if (selection->kept[i]) {
            VEC_PUSH(selection->arena, &selection->excerpt.allocations, i);
            add_stop(selection, allocations->items[i].born);
            add_stop(selection, allocations->items[i].freed);
            add_stop(selection, allocations->items[i].released);
        }
    }
}

static void select_spans(Selection *selection, size_t limit) {
    const SpanVec *spans = &selection->run->placement.spans;
    Sampler sampler = {selection->key_moments.items, selection->key_moments.count, 0};
    int64_t *weights = NEW_ARRAY(selection->scratch, int64_t, spans->count);
    uint8_t *kept = NEW_ARRAY(selection->scratch, uint8_t, spans->count);
    for (size_t i = 0; i < spans->count; i++) {
        const Span *span = &spans->items[i];
        weights[i] =
            lifetime_weight(selection, &sampler, span->born, span->freed, span->segment.size);
    }
    selection->excerpt.dropped_spans =
        keep_heaviest(selection->scratch, weights, spans->count, limit, kept);
    for (uint32_t i = 0; i < spans->count; i++) {
        if (kept[i]) {
            VEC_PUSH(selection->arena, &selection->excerpt.spans, i);
            add_stop(selection, spans->items[i].born);
            add_stop(selection, spans->items[i].freed);
        }
    }
}

/* The highest moment of each column, for both kinds of axis that the page offers. */
static void choose_checkpoints(Selection *selection, const Axis *axis) {
    MomentVec *checkpoints = &selection->excerpt.checkpoints;
    bool has_two_axes = axis && axis->by_time;
    const Axis *axes[] = {axis, has_two_axes ? axis_new(selection->scratch, &axis->holdings, false)
                                             : NULL};
    for (size_t i = 0; i < COUNT_OF(axes) && axes[i]; i++) {
        for (size_t column = 0; column < TIMELINE_COLUMNS; column++) {
            VEC_PUSH(selection->arena, checkpoints, axes[i]->samples[column]);
        }
    }
    for (size_t i = 0; i < selection->key_moments.count; i++) {
        VEC_PUSH(selection->arena, checkpoints, selection->key_moments.items[i]);
    }
    VEC_PUSH(selection->arena, checkpoints, selection->window.first);
    VEC_PUSH(selection->arena, checkpoints, selection->window.last);
    add_latest_ooms(selection->arena, selection->device, MOST_CHECKPOINT_OOMS, checkpoints);
    sort_distinct(checkpoints);
    for (size_t i = 0; i < checkpoints->count; i++) {
        add_stop(selection, checkpoints->items[i]);
    }
}

/* A merged allocation that is live at some checkpoints. */
typedef struct {
    uint32_t group;
    uint32_t allocation;
    SampleRange checkpoints;
} Merged;

typedef struct {
    VEC(Merged) merged;
    NumberVec weights; /* by group */
} Groups;

static Groups group_merged(Selection *selection, const Bands *bands) {
    const RequestVec *allocations = &selection->run->workload.requests;
    const MomentVec *checkpoints = &selection->excerpt.checkpoints;
    Sampler sampler = {checkpoints->items, checkpoints->count, 0};
    KeyIds ids = {.arena = selection->scratch};
    Groups groups = {0};
    for (uint32_t i = 0; i < allocations->count; i++) {
        const Request *block = &allocations->items[i];
        SampleRange live = sampler_range(&sampler, block->born, block->freed);
        if (selection->kept[i] || live.first == live.end) {
            continue;
        }
        uint32_t in_bands = 0;
        for (int grouping = 0; grouping < BAND_GROUPINGS; grouping++) {
            in_bands = in_bands << 8 | bands[grouping].of_allocation[i];
        }
        uint32_t group =
            key_id(&ids, pair_key(site_of(selection->device->study->attribution, block), in_bands));
        if (group == groups.weights.count) {
            VEC_PUSH(selection->scratch, &groups.weights, 0);
        }
        int64_t area =
            (block_of(selection->run, i).size / KIB + 1) * (int64_t)(live.end - live.first);
        groups.weights.items[group] = min_i64(groups.weights.items[group] + area, ESSENTIAL);
        VEC_PUSH(selection->scratch, &groups.merged, (Merged){group, i, live});
    }
    return groups;
}

static void add_up_remainders(Selection *selection, const Bands *bands) {
    Excerpt *excerpt = &selection->excerpt;
    Groups groups = group_merged(selection, bands);
    IndexVec largest = rank_largest(selection->scratch, groups.weights.items, groups.weights.count,
                                    MOST_REMAINDER_GROUPS);
    uint32_t *slot_of_group = NEW_ARRAY(selection->scratch, uint32_t, groups.weights.count);
    for (uint32_t rank = 0; rank < largest.count; rank++) {
        slot_of_group[largest.items[rank]] = rank + 1;
    }
    /* Slot 0 soaks up the lesser groups; the page works them out from the exact totals. */
    enum { SLOTS = MOST_REMAINDER_GROUPS + 1 };
    int64_t *changes =
        NEW_ARRAY(selection->scratch, int64_t, (excerpt->checkpoints.count + 1) * SLOTS);
    Remainder slots[SLOTS] = {{0}};
    for (size_t i = 0; i < groups.merged.count; i++) {
        const Merged *merged = &groups.merged.items[i];
        uint32_t slot = slot_of_group[merged->group];
        int64_t size = block_of(selection->run, merged->allocation).size;
        slots[slot].example = merged->allocation;
        changes[merged->checkpoints.first * SLOTS + slot] += size;
        changes[merged->checkpoints.end * SLOTS + slot] -= size;
    }
    for (size_t checkpoint = 0; checkpoint < excerpt->checkpoints.count; checkpoint++) {
        for (size_t slot = 1; slot < SLOTS; slot++) {
            slots[slot].moment = excerpt->checkpoints.items[checkpoint];
            slots[slot].bytes += changes[checkpoint * SLOTS + slot];
            if (slots[slot].bytes > 0) {
                VEC_PUSH(selection->arena, &excerpt->remainders, slots[slot]);
            }
        }
    }
}

Excerpt excerpt_new(Arena *arena, const DeviceStudy *device, const Bands *bands, const Axis *axis,
                    Moment focus, size_t limit) {
    const Run *run = device->run;
    Arena *scratch = arena_new(arena);
    Selection selection = {arena,
                           scratch,
                           device,
                           run,
                           device->window,
                           .stops = NEW_ARRAY(scratch, uint8_t, (size_t)run->workload.end + 2),
                           .kept = NEW_ARRAY(scratch, uint8_t, request_count(run))};
    VEC_PUSH(scratch, &selection.key_moments, device->peak_moment);
    VEC_PUSH(scratch, &selection.key_moments, focus);
    add_latest_ooms(scratch, device, MOST_KEY_OOMS, &selection.key_moments);
    sort_distinct(&selection.key_moments);
    select_allocations(&selection, limit);
    select_spans(&selection, limit);

    bool is_whole = selection.excerpt.merged_allocations == 0 &&
                    (size_t)device->summary->events <= limit * EVENTS_PER_ALLOCATION;
    if (!is_whole) {
        choose_checkpoints(&selection, axis);
        add_up_remainders(&selection, bands);
    }
    for (Moment moment = device->window.first; moment <= device->window.last; moment++) {
        if (is_whole || selection.stops[moment + 1]) {
            VEC_PUSH(arena, &selection.excerpt.moments, moment);
        }
    }
    arena_free(scratch);
    return selection.excerpt;
}
