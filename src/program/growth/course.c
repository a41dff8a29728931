#include "program/growth/course.h"

enum {
    FEWEST_RISES = FEWEST_ROUNDS_OF_A_LEAK - 1,
    FEWEST_RISING_FLOORS = 3,
    /* Batches of varying size rise three times in a row by chance, but hardly this often. */
    FEWEST_UNEVEN_RISES_IN_SIZE = 8,
};

static void note_rise(Pile *pile, Step step, int64_t round) {
    if (pile->rises++ == 0) {
        pile->first_rise = round;
        pile->warm_up = pile->bytes;
    } else {
        pile->longest_pause = max_i64(pile->longest_pause, round - pile->last_rise);
        pile->is_uneven |= pile->rises > 2 && step.bytes != pile->last_gain;
    }
    pile->last_rise = round;
    pile->last_gain = step.bytes;
    pile->rises_in_blocks += step.blocks > 0;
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
static void collect(Course *course, Step step, int64_t round) {
    const Pile *pile = &course->pile;
    if (step.blocks < -1 && pile->rises_in_blocks >= 2 && is_still_rising(pile, round - 1)) {
        course->collections++;
        note_floor(course, round);
        if (pile->rises_in_blocks > course->largest_collected.rises_in_blocks) {
            course->largest_collected = *pile;
        }
    }
    course->pile = (Pile){0};
}

void course_follow(Course *course, Step step, int64_t round) {
    Pile *pile = &course->pile;
    course->level += step.bytes;
    bool frees_most = -step.blocks * 2 >= pile->blocks - 1 || -step.bytes * 2 >= pile->bytes;
    if (step.blocks < 0 && frees_most) {
        collect(course, step, round);
        return;
    }
    pile->bytes += step.bytes;
    pile->blocks += step.blocks;
    /* Where batches vary, a kept block can be outweighed by another that was replaced. */
    if (step.blocks > 0 || (step.blocks == 0 && step.bytes > 0)) {
        note_rise(pile, step, round);
    } else if (step.bytes < 0) {
        pile->falls++;
    }
}

/* The first rise may include things made only once, so it does not count for the rate. */
static Judgement judge_as(GrowthKind kind, const Pile *pile) {
    int64_t rate = pile->rises > 1 ? (pile->bytes - pile->warm_up) / (pile->rises - 1) : 0;
    return (Judgement){
        rate > 0 ? kind : GROWTH_NONE, rate, pile->rises, pile->first_rise, pile->last_rise,
        pile->rises_in_blocks <= 1};
}

static bool keeps_growing(const Pile *pile, Circumstances circumstances, int64_t fewest_rises) {
    bool gains_blocks = pile->rises_in_blocks >= fewest_rises && pile->falls * 3 <= pile->rises &&
                        pile->rises_in_blocks * 2 > pile->rises &&
                        circumstances.long_lived + 1 >= pile->rises_in_blocks;
    bool gains_size = pile->rises >= max_i64(fewest_rises, FEWEST_RISES) && pile->falls == 0 &&
                      !circumstances.sizes_may_grow && pile->longest_pause == 1 &&
                      (!pile->is_uneven || pile->rises >= FEWEST_UNEVEN_RISES_IN_SIZE);
    return (gains_blocks || gains_size) && circumstances.finale != FINALE_EVICTS &&
           circumstances.finale != FINALE_STOPS &&
           is_still_rising(pile, circumstances.rounds - 1) &&
           !(circumstances.must_rise_evenly && pile->is_uneven);
}

static Judgement judge_floors(const Course *course) {
    int64_t rounds = course->last_floor_round - course->first_floor_round;
    return (Judgement){GROWTH_LEAK, max_i64((course->last_floor - course->first_floor) / rounds, 1),
                       rounds + 1, course->first_floor_round, course->last_floor_round};
}

Judgement course_judge(const Course *course, Circumstances circumstances) {
    Pile pile = course->pile;
    const Pile *collected = &course->largest_collected;
    /* A pile that far outlasts any that was collected was cleared only in warm-up. */
    if (keeps_growing(&pile, circumstances, FEWEST_RISES) &&
        (course->collections == 0 || pile.rises > 2 * collected->rises + 1)) {
        return judge_as(GROWTH_LEAK, &pile);
    }
    if (course->rising_floors >= FEWEST_RISING_FLOORS && !circumstances.sizes_may_grow) {
        return judge_floors(course);
    }
    if (course->collections >= 2 || collected->rises_in_blocks >= FEWEST_RISES) {
        return judge_as(GROWTH_GARBAGE, collected);
    }
    if (circumstances.rounds >= FEWEST_ROUNDS_OF_A_LEAK || course->collections > 0) {
        return (Judgement){0};
    }
    /* With so few rounds, the end of the last one has to count too. */
    if (circumstances.finale == FINALE_RISES) {
        pile.bytes += circumstances.final_gain;
        note_rise(&pile, (Step){circumstances.final_gain, 1}, circumstances.rounds);
    }
    return keeps_growing(&pile, circumstances, 2) ? judge_as(GROWTH_SUSPECT, &pile)
                                                  : (Judgement){0};
}
