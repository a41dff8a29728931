#include "allocator/simulator.h"

#include "allocator/first_state.h"
#include "allocator/malloc.h"
#include "allocator/reclaim.h"

#include <math.h>

typedef struct {
    Arena *arena; /* for results */
    const Scenario *scenario;
    const Request *requests;
    Cache cache;
    PieceId *pieces;  /* by request, while it is active */
    IndexVec pending; /* requests that may still wait for another stream */
    IndexVec awaited; /* those of them that the next request does not find free */
    int64_t allocated;
    int64_t active;
    int64_t taken_since_failure; /* the most that was active, or free in private pools */
    size_t next_flush;
    size_t next_failure;
    Moment next_interruption; /* by either of those */
    bool follows_recording;   /* every block so far lies where it was recorded */
    bool has_ended;
    Simulation result;
} Simulator;

Limits limits_of_device(Arena *arena, int64_t capacity) {
    Limits limits = {.device_total = capacity};
    staircase_set(arena, &limits.capacity, START, capacity);
    return limits;
}

static int64_t limit_now(const Simulator *simulator) {
    const Staircase *capacity = &simulator->scenario->limits.capacity;
    return capacity->count > 0 ? staircase_at(capacity, simulator->cache.now) : NO_LIMIT;
}

static void apply_limits(Simulator *simulator) {
    Cache *cache = &simulator->cache;
    bool is_cap = simulator->scenario->limits.is_cap;
    cache->capacity = is_cap ? NO_LIMIT : limit_now(simulator);
    cache->cap = is_cap ? limit_now(simulator) : NO_LIMIT;
    if (cache->settings.memory_fraction < 1 && cache->device_total != NO_LIMIT) {
        cache->cap = min_i64(
            cache->cap, llround(cache->settings.memory_fraction * (double)cache->device_total));
    }
}

static void release(Simulator *simulator, uint32_t request) {
    PieceId id = simulator->pieces[request];
    if (id != 0) {
        simulator->pieces[request] = 0;
        simulator->active -= piece_at(&simulator->cache, id)->size;
        cache_file(&simulator->cache, id, PIECE_FREE);
    }
}

/* Emptying the cache waits for the other streams. */
static void complete_pending_frees(Simulator *simulator) {
    while (simulator->pending.count > 0) {
        release(simulator, simulator->pending.items[--simulator->pending.count]);
    }
}

static void complete_free(Simulator *simulator, uint32_t index) {
    const Request *request = &simulator->requests[index];
    if (request->awaited && request->released - 1 > request->freed) {
        VEC_PUSH(simulator->cache.arena, &simulator->awaited, index);
    } else {
        release(simulator, index);
    }
}

static void complete_awaited_frees(Simulator *simulator) {
    while (simulator->awaited.count > 0) {
        release(simulator, simulator->awaited.items[--simulator->awaited.count]);
    }
}

static void note_reserved(Simulator *simulator) {
    if (simulator->scenario->wants_placement) {
        staircase_set(simulator->arena, &simulator->result.placement.reserved, simulator->cache.now,
                      simulator->cache.reserved);
    }
}

/* A new segment is logged just before the request that takes its front. */
static Placed recorded_segment(const Simulator *simulator, uint32_t request) {
    const Run *recorded = simulator->scenario->recorded;
    Moment born = simulator->cache.now;
    if (!simulator->follows_recording || request >= request_count(recorded) || born < 1) {
        return (Placed){0};
    }
    int64_t growth = run_reserved(recorded, born - 1) - run_reserved(recorded, born - 2);
    return growth > 0 ? (Placed){block_of(recorded, request).address, growth} : (Placed){0};
}

static PieceId serve(Simulator *simulator, uint32_t route, int64_t rounded, uint32_t request) {
    Cache *cache = &simulator->cache;
    Wish wish = {route, rounded};
    PieceId id = malloc_from_cache(cache, &wish);
    if (id != 0) {
        return id;
    }
    apply_limits(simulator);
    wish.recorded_segment = recorded_segment(simulator, request);
    int64_t released_before = cache->segments_released;
    id = malloc_from_device(cache, &wish);
    if (id == 0 && malloc_may_retry(cache, &wish)) {
        complete_pending_frees(simulator);
        id = malloc_after_emptying(cache, &wish);
    } else if (cache->segments_released > released_before) {
        /* cudaFree waits for every stream, so the next request finds these frees complete. */
        complete_pending_frees(simulator);
    }
    note_reserved(simulator);
    return id;
}

static void note_peaks(Simulator *simulator, int64_t extra) {
    Simulation *result = &simulator->result;
    result->peak_allocated = max_i64(result->peak_allocated, simulator->allocated + extra);
    result->peak_active = max_i64(result->peak_active, simulator->active + extra);
    simulator->taken_since_failure = max_i64(
        simulator->taken_since_failure, simulator->active + simulator->cache.private_free + extra);
}

static void set_ending(Simulator *simulator, Ending ending, int64_t size, StackId stack) {
    Simulation *result = &simulator->result;
    result->ending = ending;
    result->moment = simulator->cache.now;
    result->size = size;
    result->stack = stack;
    result->reserved = simulator->cache.reserved;
    if (ending == ENDING_FAILS && simulator->scenario->wants_placement) {
        int64_t limit = limit_now(simulator);
        VEC_PUSH(simulator->arena, &result->placement.ooms,
                 (Shortage){result->moment, size,
                            limit == NO_LIMIT ? UNKNOWN : limit - simulator->cache.reserved});
    }
}

static void compare_with_recording(Simulator *simulator, uint32_t request, Placed block) {
    const Run *recorded = simulator->scenario->recorded;
    bool is_same = request < request_count(recorded) &&
                   block_of(recorded, request).address == block.address &&
                   block_of(recorded, request).size == block.size;
    simulator->follows_recording = is_same;
    if (simulator->scenario->stops_at_difference &&
        !(is_same && simulator->cache.reserved == run_reserved(recorded, simulator->cache.now))) {
        set_ending(simulator, ENDING_DIFFERS, block.size, simulator->requests[request].stack);
        simulator->has_ended = true;
    }
}

static void give_birth(Simulator *simulator, uint32_t index) {
    const Request *request = &simulator->requests[index];
    if (request->released == request->born) {
        return;
    }
    if (simulator->pieces[index] == 0) {
        int64_t rounded = rounded_size(&simulator->cache.settings, request->size);
        simulator->pieces[index] = serve(simulator, request->route, rounded, index);
        if (simulator->pieces[index] == 0) {
            set_ending(simulator, ENDING_FAILS, rounded, request->stack);
            simulator->has_ended = true;
            return;
        }
    }
    const Piece *piece = piece_at(&simulator->cache, simulator->pieces[index]);
    Placed block = {piece->address, piece->size};
    simulator->active += block.size;
    if (request->freed > request->born) {
        simulator->allocated += block.size;
    } else {
        VEC_PUSH(simulator->cache.arena, &simulator->pending, index);
    }
    note_peaks(simulator, 0);
    if (simulator->follows_recording) {
        compare_with_recording(simulator, index, block);
    }
    if (simulator->scenario->wants_placement) {
        simulator->result.placement.blocks.items[index] = block;
    }
}

static void request_free(Simulator *simulator, uint32_t index) {
    const Request *request = &simulator->requests[index];
    if (request->freed > request->born) {
        simulator->allocated -= piece_at(&simulator->cache, simulator->pieces[index])->size;
        if (request->released - 1 > request->freed) {
            VEC_PUSH(simulator->cache.arena, &simulator->pending, index);
        }
    }
}

/* What the program would have done with the block is unknown, so it is freed at once. */
static void try_again(Simulator *simulator, const FailedRequest *failure, Room *room) {
    Cache *cache = &simulator->cache;
    int64_t size = rounded_size(&cache->settings, failure->size - cache->settings.padding);
    PieceId id = failure->size > 0 ? serve(simulator, failure->route, size, NO_INDEX) : 0;
    bool passes = id != 0 || failure->size == 0;
    if (passes) {
        note_peaks(simulator, piece_at(cache, id)->size);
        *room = (Room){limit_now(simulator) - simulator->taken_since_failure,
                       limit_now(simulator) - simulator->active - cache->private_free -
                           piece_at(cache, id)->size};
    }
    if (id != 0) {
        cache_file(cache, id, PIECE_FREE);
    }
    simulator->taken_since_failure = 0;
    if (!failure->survived) {
        set_ending(simulator, passes ? ENDING_GETS_PAST : ENDING_FAILS, size, failure->stack);
    }
}

/* Flushes and recorded failures, up to and including `moment`. */
static void interrupt(Simulator *simulator, Moment moment) {
    const Workload *workload = simulator->scenario->workload;
    for (;;) {
        size_t flush = simulator->next_flush;
        size_t failure = simulator->next_failure;
        Moment flush_at =
            flush < workload->flushes.count ? workload->flushes.items[flush].moment : NEVER;
        Moment failure_at =
            failure < workload->failures.count ? workload->failures.items[failure].moment : NEVER;
        simulator->next_interruption = (Moment)min_i64(flush_at, failure_at);
        if (simulator->next_interruption > moment) {
            return;
        }
        simulator->cache.now = simulator->next_interruption;
        if (flush_at <= failure_at) {
            complete_pending_frees(simulator);
            reclaim_pool(&simulator->cache, workload->flushes.items[simulator->next_flush++].pool);
            note_reserved(simulator);
        } else {
            try_again(simulator, &workload->failures.items[simulator->next_failure++],
                      &simulator->result.rooms[failure]);
        }
    }
}

static void take_edge(Simulator *simulator, Edge edge) {
    Moment moment = edge_moment(simulator->scenario->workload, edge);
    if (moment > simulator->next_interruption) {
        interrupt(simulator, moment - 1);
    }
    simulator->cache.now = moment;
    if (edge_kind(edge) == EDGE_BIRTH) {
        give_birth(simulator, edge_request(edge));
        complete_awaited_frees(simulator);
    } else if (edge_kind(edge) == EDGE_FREE) {
        request_free(simulator, edge_request(edge));
    } else {
        complete_free(simulator, edge_request(edge));
    }
}

static void open_results(Simulator *simulator, Arena *scratch) {
    const Workload *workload = simulator->scenario->workload;
    Simulation *result = &simulator->result;
    result->rooms = NEW_ARRAY(simulator->arena, Room, workload->failures.count);
    for (size_t i = 0; i < workload->failures.count; i++) {
        result->rooms[i] = (Room){UNKNOWN, UNKNOWN};
    }
    if (simulator->scenario->wants_placement) {
        Placement *placement = &result->placement;
        placement->blocks.items = NEW_ARRAY(simulator->arena, Placed, workload->requests.count);
        placement->blocks.count = placement->blocks.capacity = workload->requests.count;
        simulator->cache.spans = NEW(scratch, SpanMap);
        *simulator->cache.spans =
            (SpanMap){simulator->arena, &placement->spans, .present = {.arena = scratch}};
    }
}

/* On a smaller device the cache would never have grown so large. */
static void restore_first_state(Simulator *simulator) {
    const Scenario *scenario = simulator->scenario;
    Cache *cache = &simulator->cache;
    first_state_restore(cache, scenario->recorded, scenario->workload, simulator->pieces);
    apply_limits(simulator);
    int64_t limit = min_i64(cache->capacity, cache->cap);
    if (cache->reserved > limit) {
        reclaim_pool(cache, (PoolId){0});
        cache->peak_reserved = cache->reserved;
    }
    if (cache->reserved > limit) {
        set_ending(simulator, ENDING_FAILS, cache->reserved, 0);
        simulator->has_ended = true;
    }
}

Simulation simulate(Arena *arena, const Scenario *scenario) {
    Arena *scratch = arena_new(arena);
    const Workload *workload = scenario->workload;
    Simulator simulator = {arena,
                           scenario,
                           workload->requests.items,
                           .pieces = NEW_ARRAY(scratch, PieceId, workload->requests.count),
                           .next_interruption = START,
                           .follows_recording = !scenario->starts_afresh};
    cache_init(&simulator.cache, scratch, workload, &scenario->settings);
    simulator.cache.ties_by_age = scenario->ties_by_age;
    simulator.cache.device_total = scenario->limits.device_total;
    open_results(&simulator, scratch);
    if (!scenario->starts_afresh) {
        restore_first_state(&simulator);
    }
    note_reserved(&simulator);
    for (size_t i = 0; i < scenario->edges.count && !simulator.has_ended; i++) {
        take_edge(&simulator, scenario->edges.items[i]);
    }
    if (!simulator.has_ended) {
        interrupt(&simulator, workload->end);
    }
    simulator.result.peak_reserved = simulator.cache.peak_reserved;
    arena_free(scratch);
    return simulator.result;
}
