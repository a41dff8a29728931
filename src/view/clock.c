#include "view/clock.h"

#include "base/ranking.h"

enum {
    MOST_PAUSES = 24,
    /* With fewer events than this to a pause, the gaps are all that there is to see. */
    EVENTS_PER_PAUSE = 20,
    /* A pause lasts at least this fraction of all the time outside the pauses. */
    SHORTEST_PAUSE_FRACTION = 8,
    /* As drawn, against the time outside the pauses: each, and all together. */
    PAUSE_WIDTH_FRACTION = 40,
    ALL_PAUSES_FRACTION = 5,
    CHUNK = 512,
};

typedef struct {
    MomentVec events; /* each gap follows one of these */
    NumberVec lengths;
} EventGaps;

static int64_t time_between(const Recording *recording, Moment from, Moment to) {
    return recorded_event(recording, to).time_us - recorded_event(recording, from).time_us;
}

/* A pause is so long that it can lie only in the few longest chunks of events, so the others are
 * not read. */
static EventGaps candidate_gaps(Arena *arena, const Recording *recording, Moment first,
                                Moment last) {
    NumberVec durations = {0};
    for (int64_t start = first; start < last; start += CHUNK) {
        Moment end = (Moment)min_i64(start + CHUNK, last);
        VEC_PUSH(arena, &durations, time_between(recording, (Moment)start, end));
    }
    IndexVec longest = rank_largest(arena, durations.items, durations.count,
                                    MOST_PAUSES + SHORTEST_PAUSE_FRACTION + 1);
    EventGaps gaps = {0};
    for (size_t i = 0; i < longest.count; i++) {
        int64_t start = first + (int64_t)longest.items[i] * CHUNK;
        for (Moment event = (Moment)start; event < min_i64(start + CHUNK, last); event++) {
            VEC_PUSH(arena, &gaps.events, event);
            VEC_PUSH(arena, &gaps.lengths, time_between(recording, event, event + 1));
        }
    }
    return gaps;
}

/* How many of the longest gaps are pauses. Together they must take most of the time, and stand well
 * clear of the next gap, so that like gaps are drawn alike. */
static size_t count_pauses(const EventGaps *gaps, const IndexVec *longest, size_t limit,
                           int64_t duration) {
    size_t count = 0;
    int64_t busy = duration;
    for (size_t i = 0; i < min_size(longest->count, limit); i++) {
        int64_t length = gaps->lengths.items[longest->items[i]];
        int64_t next = i + 1 < longest->count ? gaps->lengths.items[longest->items[i + 1]] : 0;
        if (length >= busy) {
            break;
        }
        busy -= length;
        if (busy < duration / 2 && length >= busy / SHORTEST_PAUSE_FRACTION && length / 2 >= next) {
            count = i + 1;
        }
    }
    return count;
}

static int pause_order(const void *left, const void *right) {
    return ORDER(((const Pause *)left)->moment, ((const Pause *)right)->moment);
}

/* Only a clock that has jumped back gives pauses that overlap or lie outside the run. */
static bool are_in_order(const Clock *clock, int64_t start, int64_t end) {
    for (size_t i = 0; i < clock->pauses.count; i++) {
        if (clock->pauses.items[i].from < start) {
            return false;
        }
        start = clock->pauses.items[i].to;
    }
    return start <= end;
}

Clock clock_new(Arena *arena, const Recording *recording, Window window) {
    Moment first = window.first + 1;
    Moment last = event_of_moment(&recording->run.workload, window.last);
    int64_t busy = time_between(recording, first, last);
    Arena *scratch = arena_new(arena);
    EventGaps gaps = candidate_gaps(scratch, recording, first, last);
    IndexVec longest =
        rank_largest(scratch, gaps.lengths.items, gaps.lengths.count, MOST_PAUSES + 1);
    size_t limit = min_size((size_t)(last - first) / EVENTS_PER_PAUSE, MOST_PAUSES);
    size_t count = count_pauses(&gaps, &longest, limit, busy);
    Clock clock = {0};
    for (size_t i = 0; i < count; i++) {
        Moment event = gaps.events.items[longest.items[i]];
        Pause pause = {time_of_event(recording, event), time_of_event(recording, event + 1), event};
        VEC_PUSH(arena, &clock.pauses, pause);
        busy -= pause.to - pause.from;
    }
    arena_free(scratch);
    VEC_SORT(&clock.pauses, pause_order);
    int64_t fraction = max_i64(PAUSE_WIDTH_FRACTION, ALL_PAUSES_FRACTION * (int64_t)count);
    clock.pause_width = max_i64(busy / fraction, 1);
    bool is_sound =
        are_in_order(&clock, time_of_event(recording, first), time_of_event(recording, last));
    return is_sound ? clock : (Clock){0};
}

double clock_position(const Clock *clock, int64_t time) {
    double position = (double)time;
    for (size_t i = 0; i < clock->pauses.count && time > clock->pauses.items[i].from; i++) {
        const Pause *pause = &clock->pauses.items[i];
        double passed = (double)(min_i64(time, pause->to) - pause->from);
        double share = passed / (double)(pause->to - pause->from);
        position -= passed - share * (double)clock->pause_width;
    }
    return position;
}
