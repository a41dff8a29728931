/* Only what differs from one OOM to the next is applied to the map of holes. */
#include "findings/ooms.h"

#include "allocator/rules.h"
#include "allocator/shortage.h"
#include "findings/pins.h"
#include "workload/sampler.h"

/* Naming pinners costs a look at every block of each segment that changed. Past this many looks for
 * each event, only the last few OOMs get them. */
enum { EFFORT_PER_EVENT = 16, LEAST_EFFORT = 1 << 20, ALWAYS_EXPLAINED = 16 };

/* In the order in which they are applied at one OOM. */
typedef enum {
    BLOCK_COMES,
    BLOCK_GOES,
    SPAN_GOES,
    SPAN_COMES,
    MOVE_KINDS,
} MoveKind;

typedef struct {
    const Run *run;
    const Attribution *attribution;
    const Settings *settings;
    KeyedVec moves; /* by OOM, then MoveKind */
    size_t next_move;
    HoleMap map;
    Pins *pins;
    KeyIds succeeded; /* requests whose place a like block took */
} Sweep;

static void add_moves(Arena *arena, KeyedVec *moves, SampleRange ooms, MoveKind comes,
                      MoveKind goes, uint32_t index) {
    if (ooms.first < ooms.end) {
        VEC_PUSH(arena, moves, (Keyed){ooms.first * MOVE_KINDS + comes, index});
        VEC_PUSH(arena, moves, (Keyed){ooms.end * MOVE_KINDS + goes, index});
    }
}

static KeyedVec find_moves(Arena *arena, const Run *run, const OomVec *ooms) {
    Moment *moments = NEW_ARRAY(arena, Moment, ooms->count);
    for (size_t i = 0; i < ooms->count; i++) {
        moments[i] = (Moment)ooms->items[i].event;
    }
    Sampler sampler = {moments, ooms->count, 0};
    KeyedVec moves = {0};
    for (uint32_t i = 0; i < request_count(run); i++) {
        const Request *request = request_at(run, i);
        add_moves(arena, &moves, sampler_range(&sampler, request->born, request->released),
                  BLOCK_COMES, BLOCK_GOES, i);
    }
    for (uint32_t i = 0; i < run->placement.spans.count; i++) {
        const Span *span = &run->placement.spans.items[i];
        add_moves(arena, &moves, sampler_range(&sampler, span->born, span->freed), SPAN_COMES,
                  SPAN_GOES, i);
    }
    keyed_sort(arena, &moves);
    return moves;
}

/* A retry loop frees a block and makes its like again, which changes nothing here. */
static void add_block(Sweep *sweep, uint32_t request) {
    const Run *run = sweep->run;
    Ordered mark = block_mark(&run->placement, request);
    const Ordered *old = ordered_from(&sweep->map.marks, (Ordered){mark.key, MARK_BLOCK});
    if (old && old->key == mark.key &&
        block_of(run, old->value).size == block_of(run, request).size &&
        site_of(sweep->attribution, request_at(run, old->value)) ==
            site_of(sweep->attribution, request_at(run, request))) {
        key_id(&sweep->succeeded, old->value);
    } else {
        pins_touch(sweep->pins, mark.key);
    }
    hole_map_add(&sweep->map, mark);
}

static void apply_move(Sweep *sweep, MoveKind kind, uint32_t index) {
    const Placement *placement = &sweep->run->placement;
    if (kind == BLOCK_COMES) {
        add_block(sweep, index);
    } else if (kind == BLOCK_GOES) {
        hole_map_remove(&sweep->map, block_mark(placement, index));
        if (!key_is_known(&sweep->succeeded, index)) {
            pins_touch(sweep->pins, placement->blocks.items[index].address);
        }
    } else {
        void (*change)(HoleMap *, Ordered) = kind == SPAN_COMES ? hole_map_add : hole_map_remove;
        change(&sweep->map, span_mark(placement, index, MARK_SEGMENT_START));
        change(&sweep->map, span_mark(placement, index, MARK_SEGMENT_END));
        (kind == SPAN_COMES ? pins_add_span : pins_remove_span)(sweep->pins, index);
    }
}

/* The free end of the highest run of the request's expandable segment, which new pages would
 * extend. */
static int64_t free_tail(const Sweep *sweep, const FailedRequest *failure) {
    enum { MOST_SEGMENTS_TRIED = 64 };
    const Run *run = sweep->run;
    Route route = run->workload.routes.items[failure->route];
    const Ordered *end = ordered_last(&sweep->map.marks);
    for (int tried = 0; end && end->tie == MARK_SEGMENT_END && tried < MOST_SEGMENTS_TRIED;
         tried++) {
        const Segment *segment = &run->placement.spans.items[end->value].segment;
        if (segment->expandable && segment->stream == route.stream &&
            pool_equal(segment->pool, route.pool) &&
            segment->small == is_small_block(failure->size)) {
            return hole_below(&sweep->map, *end);
        }
        end = ordered_before(&sweep->map.marks,
                             span_mark(&run->placement, end->value, MARK_SEGMENT_START));
    }
    return 0;
}

static Verdict verdict_of(const Oom *oom, int64_t needed) {
    if (is_at_limit((Shortage){.device_free = oom->device_free}, needed)) {
        return VERDICT_LIMIT;
    }
    int64_t usable = oom->device_free == UNKNOWN ? 0 : max_i64(oom->device_free - DRIVER_SLACK, 0);
    if (oom->cached_free != UNKNOWN && oom->cached_free + usable >= oom->size) {
        return VERDICT_FRAGMENTATION;
    }
    return oom->device_free != UNKNOWN && oom->cached_free != UNKNOWN ? VERDICT_CAPACITY
                                                                      : VERDICT_UNKNOWN;
}

static void study_segments(Arena *arena, const Program *program, const Attribution *attribution,
                           const FailedRequest *failures, OomVec *ooms) {
    Arena *scratch = arena_new(arena);
    const Run *run = program->run;
    Sweep sweep = {run,
                   attribution,
                   &program->recording->settings,
                   find_moves(scratch, run, ooms),
                   .map = hole_map_new(scratch, &run->placement),
                   .succeeded = {.arena = scratch}};
    sweep.pins = pins_new(scratch, run, attribution, &sweep.map);
    int64_t most_effort = max_i64((int64_t)run->workload.end * EFFORT_PER_EVENT, LEAST_EFFORT);
    for (size_t i = 0; i < ooms->count; i++) {
        for (; sweep.next_move < sweep.moves.count &&
               sweep.moves.items[sweep.next_move].key / MOVE_KINDS == i;
             sweep.next_move++) {
            Keyed move = sweep.moves.items[sweep.next_move];
            apply_move(&sweep, (MoveKind)(move.key % MOVE_KINDS), move.index);
        }
        Oom *oom = &ooms->items[i];
        int64_t tail = sweep.settings->expandable_segments ? free_tail(&sweep, &failures[i]) : 0;
        oom->largest_free_block = largest_hole(&sweep.map);
        oom->verdict = verdict_of(oom, bytes_needed(sweep.settings, oom->size, tail));
        bool is_pinned = oom->verdict == VERDICT_FRAGMENTATION ||
                         (oom->verdict == VERDICT_LIMIT && oom->cached_free >= oom->size / 2);
        if (is_pinned &&
            (pins_effort(sweep.pins) < most_effort || i + ALWAYS_EXPLAINED >= ooms->count)) {
            oom->pinned_by = pins_worst(arena, sweep.pins);
        }
    }
    arena_free(scratch);
}

static Oom describe(const Program *program, const Attribution *attribution, TotalsReader *totals,
                    size_t index) {
    const FailedRequest *failure = &program->run->workload.failures.items[index];
    int64_t reserved = run_reserved(program->run, failure->moment);
    Oom oom = {
        .event = failure->moment,
        .site = site_at(attribution, attribution->site_of_stack[failure->stack]),
        .size = failure->size,
        .device_free = program->run->placement.ooms.items[index].device_free,
        .cached_free = UNKNOWN,
        .largest_free_block = UNKNOWN,
        .stage = stage_of_moment(program, failure->moment),
        .survived = answer_of(failure->survived),
        .is_probe = program->failure_visits[index] == NO_INDEX && failure->survived &&
                    stack_has(program->cues, failure->stack, CUE_PROBE),
        .reachable = UNKNOWN,
        .needed = UNKNOWN,
    };
    if (reserved != UNKNOWN) {
        oom.cached_free = max_i64(reserved - totals_read(totals, failure->moment).active, 0);
        oom.reachable = oom.device_free == UNKNOWN ? UNKNOWN : reserved + oom.device_free;
    }
    oom.verdict = verdict_of(&oom, bytes_needed(&program->recording->settings, oom.size, 0));
    return oom;
}

OomVec ooms_find(Arena *arena, const Program *program, const Attribution *attribution,
                 Window window) {
    const Workload *workload = &program->run->workload;
    TotalsReader totals = {.run = program->run};
    size_t first = failure_at(workload, window.first + 1);
    OomVec ooms = {0};
    for (size_t i = first;
         i < workload->failures.count && workload->failures.items[i].moment <= window.last; i++) {
        VEC_PUSH(arena, &ooms, describe(program, attribution, &totals, i));
    }
    if (ooms.count > 0 && program->recording->snapshot->tells.allocator) {
        study_segments(arena, program, attribution, &workload->failures.items[first], &ooms);
    }
    return ooms;
}
