/* The trace has no entry for empty_cache(), only for what it released. The allocator releases
 * segments on its own too, to retry a request, and those releases are not the program's doing. */
#include "allocator/rules.h"
#include "replay/stages.h"

/* The first event after a run of releases, or the end. */
static Moment end_of_releases(const Recording *recording, Moment first) {
    StackId stack = recorded_event(recording, first).stack;
    Moment moment = first;
    for (; moment < recording->run.workload.end; moment++) {
        Event event = recorded_event(recording, moment);
        bool is_same_call = event.action == ACTION_FREE_COMPLETED && event.stack == stack;
        if (!is_release(event.action) && !is_same_call) {
            break;
        }
    }
    return moment;
}

/* A retry never releases a segment that could have served its request. */
static bool released_a_fit(const Recording *recording, Window releases, Event growth) {
    const Symbols *symbols = &recording->snapshot->symbols;
    for (Moment moment = releases.first; moment <= releases.last; moment++) {
        Event event = recorded_event(recording, moment);
        if (is_release(event.action) && event.size >= growth.size &&
            (event.size == SMALL_SEGMENT) == (growth.size == SMALL_SEGMENT) &&
            context_of(symbols, event.context)->stream ==
                context_of(symbols, growth.context)->stream) {
            return recording->settings.max_split_size == NO_LIMIT;
        }
    }
    return false;
}

static bool is_retry(const Recording *recording, Window releases) {
    if (releases.last + 1 == recording->run.workload.end) {
        return false;
    }
    Event next = recorded_event(recording, releases.last + 1);
    if (next.action != ACTION_SEGMENT_ALLOC && next.action != ACTION_SEGMENT_MAP) {
        return next.action == ACTION_OOM;
    }
    bool has_same_stack = recorded_event(recording, releases.last).stack == next.stack;
    return has_same_stack && (next.stack != 0 || !released_a_fit(recording, releases, next));
}

static void add_flush(Replay *replay, Flush flush) {
    FlushVec *flushes = &replay->workload->flushes;
    if (flushes->count == 0 || VEC_LAST(flushes).moment != flush.moment ||
        !pool_equal(VEC_LAST(flushes).pool, flush.pool)) {
        VEC_PUSH(replay->arena, flushes, flush);
    }
}

/* A retry waits for other streams, so the frees that complete just before it may have come too
 * late for its search. Garbage collection and max_split_size release segments without waiting; with
 * those, only a block that would have served the request shows it. */
static void note_awaited_frees(Replay *replay, Moment first, Event request) {
    const Recording *recording = replay->recording;
    const Settings *settings = &recording->settings;
    bool surely_waited = request.action == ACTION_OOM || (settings->collection_threshold == 0 &&
                                                          settings->max_split_size == NO_LIMIT);
    for (Moment moment = first - 1; moment > START; moment--) {
        uint32_t owner = recording->owners[moment];
        if (recorded_event(recording, moment).action != ACTION_FREE_COMPLETED ||
            owner == NO_INDEX) {
            return;
        }
        Request *freed = &replay->workload->requests.items[owner];
        if (freed->released - 1 <= freed->freed) {
            return;
        }
        freed->awaited = surely_waited || freed->size >= request.size;
    }
}

/* A private pool's segments go only once it is out of use, whoever asks. */
static void note_releases(Replay *replay, Window releases, const KeyIds *private_releases,
                          const PoolId *pools) {
    bool is_the_programs = !is_retry(replay->recording, releases);
    if (!is_the_programs) {
        note_awaited_frees(replay, releases.first,
                           recorded_event(replay->recording, releases.last + 1));
    }
    for (Moment moment = releases.first; moment <= releases.last; moment++) {
        uint32_t id = key_lookup(private_releases, (uint64_t)moment);
        if (is_release(recorded_event(replay->recording, moment).action) &&
            (id != NO_INDEX || is_the_programs)) {
            add_flush(replay, (Flush){releases.last, id != NO_INDEX ? pools[id] : (PoolId){0}});
        }
    }
}

void replay_flushes(Replay *replay) {
    const SpanVec *spans = &replay->placement->spans;
    KeyIds private_releases = {.arena = replay->scratch};
    PoolId *pools = NEW_ARRAY(replay->scratch, PoolId, spans->count);
    for (size_t i = 0; i < spans->count; i++) {
        if (pool_is_private(spans->items[i].segment.pool)) {
            pools[key_id(&private_releases, (uint64_t)spans->items[i].freed)] =
                spans->items[i].segment.pool;
        }
    }
    Moment done = START;
    for (size_t i = 0; i < replay->other_events.count; i++) {
        Moment moment = replay->other_events.items[i];
        Event event = recorded_event(replay->recording, moment);
        if (event.action == ACTION_OOM) {
            note_awaited_frees(replay, moment, event);
        } else if (moment > done && is_release(event.action)) {
            done = end_of_releases(replay->recording, moment) - 1;
            note_releases(replay, (Window){moment, done}, &private_releases, pools);
        }
    }
}
