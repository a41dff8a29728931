#include "program/growth/course.h"

static void note_rise(Pile *pile, NetChange change, int64_t round) {
    if (pile->rises++ == 0) {
        pile->first_rise = round;
        pile->warm_up = pile->bytes;
    } else {
        pile->longest_pause = max_i64(pile->longest_pause, round - pile->last_rise);
        pile->is_uneven |= pile->rises > 2 && change.bytes != pile->last_gain;
    }
    pile->last_rise = round;
    pile->last_gain = change.bytes;
    pile->rises_in_blocks += change.blocks > 0;
    pile->outgrows_evictions |= pile->has_evicted && change.blocks > 0;
}

/* A bounded cache fills for a while and then stays level. */
static bool is_still_rising(const Pile *pile, int64_t round) {
    return round - pile->last_rise < max_i64(pile->longest_pause, 1);
}

static void note_floor(Course *course, int64_t round) {
    if (course->rising_floors == 0 || course->level <= course->last_floor) {
        course->rising_floors = 0;
        course->first_floor_round = round;
        course->first_floor = course->level;
    }
    course->rising_floors++;
    course->last_floor_round = round;
    course->last_floor = course->level;
}

/* One block that goes is only a variable that is bound again. */
static void collect(Course *course, NetChange change, int64_t round) {
    const Pile *pile = &course->pile;
    if (change.blocks < -1 && pile->rises_in_blocks >= 2 && is_still_rising(pile, round - 1)) {
        course->collections++;
        note_floor(course, round);
        if (pile->rises_in_blocks > course->largest_collected.rises_in_blocks) {
            course->largest_collected = *pile;
        }
    }
    course->pile = (Pile){0};
}

void course_follow(Course *course, NetChange change, int64_t round) {
    Pile *pile = &course->pile;
    course->level += change.bytes;
    bool frees_most = -change.blocks * 2 >= pile->blocks - 1 || -change.bytes * 2 >= pile->bytes;
    if (change.blocks < 0 && frees_most) {
        collect(course, change, round);
        return;
    }
    pile->bytes += change.bytes;
    pile->blocks += change.blocks;
    /* Where batches vary, a kept block can be outweighed by another that was replaced. */
    if (change.blocks > 0 || (change.blocks == 0 && change.bytes > 0)) {
        note_rise(pile, change, round);
    } else if (change.bytes < 0) {
        pile->falls++;
    }
    pile->has_evicted |= change.evicts && change.blocks <= 0;
}

/* The first rise may include things made only once, so it does not count for the rate. */
static Judgement judge_as(GrowthKind kind, const Pile *pile) {
    int64_t rate = pile->rises > 1 ? (pile->bytes - pile->warm_up) / (pile->rises - 1) : 0;
    return (Judgement){rate > 0 ? kind : GROWTH_NONE,
                       rate,
                       pile->rises,
                       pile->first_rise,
                       pile->last_rise,
                       pile->bytes,
                       .is_one_block = pile->rises_in_blocks <= 1};
}

static bool has_grown(const Pile *pile, SeriesFacts facts, int64_t fewest_rises) {
    bool gains_blocks = pile->rises_in_blocks >= fewest_rises && pile->falls * 3 <= pile->rises &&
                        pile->rises_in_blocks * 2 > pile->rises &&
                        facts.long_lived + 1 >= pile->rises_in_blocks;
    bool is_regular = pile->longest_pause == 1 && !pile->is_uneven;
    bool gains_size = pile->rises >= max_i64(fewest_rises, FEWEST_RISES) && pile->falls == 0 &&
                      !facts.sizes_may_grow &&
                      (is_regular || pile->rises >= FEWEST_UNEVEN_RISES_IN_SIZE);
    return (gains_blocks || gains_size) && !(facts.must_rise_evenly && pile->is_uneven);
}

static GrowthEnd end_of(const Pile *pile, SeriesFacts facts) {
    if ((pile->has_evicted || facts.last_round == LAST_ROUND_EVICTS) && !pile->outgrows_evictions) {
        return GROWTH_ENDS_IN_TURNOVER;
    }
    return facts.last_round != LAST_ROUND_SKIPS && is_still_rising(pile, facts.rounds - 1)
               ? GROWTH_ENDS_AS_USUAL
               : GROWTH_ENDS_IN_PAUSE;
}

static Judgement judge_floors(const Course *course) {
    int64_t rounds = course->last_floor_round - course->first_floor_round;
    return (Judgement){GROWTH_LEAK,
                       max_i64((course->last_floor - course->first_floor) / rounds, 1),
                       rounds + 1,
                       course->first_floor_round,
                       course->last_floor_round,
                       course->last_floor - course->first_floor};
}

Judgement course_judge(const Course *course, SeriesFacts facts) {
    Pile pile = course->pile;
    const Pile *collected = &course->largest_collected;
    /* A pile that far outlasts any that was collected was cleared only in warm-up. */
    bool is_uncollected = has_grown(&pile, facts, FEWEST_RISES) &&
                          (course->collections == 0 || pile.rises > 2 * collected->rises + 1);
    if (is_uncollected && end_of(&pile, facts) == GROWTH_ENDS_AS_USUAL) {
        return judge_as(GROWTH_LEAK, &pile);
    }
    if (course->rising_floors >= FEWEST_RISING_FLOORS && !facts.sizes_may_grow) {
        return judge_floors(course);
    }
    if (course->collections >= 2 || collected->rises_in_blocks >= FEWEST_RISES) {
        return judge_as(GROWTH_GARBAGE, collected);
    }
    if (is_uncollected) {
        Judgement paused = judge_as(GROWTH_SUSPECT, &pile);
        paused.end = end_of(&pile, facts);
        return paused;
    }
    if (facts.rounds >= FEWEST_ROUNDS_OF_A_LEAK || course->collections > 0) {
        return (Judgement){0};
    }
    /* With so few rounds, the end of the last one has to count too. */
    if (facts.last_round == LAST_ROUND_RISES) {
        pile.bytes += facts.final_gain;
        note_rise(&pile, (NetChange){facts.final_gain, 1}, facts.rounds);
    }
    return has_grown(&pile, facts, 2) && end_of(&pile, facts) == GROWTH_ENDS_AS_USUAL
               ? judge_as(GROWTH_SUSPECT, &pile)
               : (Judgement){0};
}
