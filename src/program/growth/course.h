/* Judges how the blocks that one line keeps develop from one of its rounds to the next. */
#ifndef SNAPVIZ_PROGRAM_GROWTH_COURSE_H
#define SNAPVIZ_PROGRAM_GROWTH_COURSE_H

#include "base/numbers.h"

#include <stdbool.h>

/* Fewer rounds cannot tell growth from warm-up. */
enum { FEWEST_ROUNDS_OF_A_LEAK = 4 };

typedef enum {
    GROWTH_NONE,
    GROWTH_LEAK,
    GROWTH_SUSPECT,
    GROWTH_GARBAGE, /* piles up and is given back, again and again */
} GrowthKind;

/* The net change from one round to the next. */
typedef struct {
    int64_t bytes;
    int64_t blocks;
} Step;

/* Rounds in a row without a collection. */
typedef struct {
    int64_t bytes;
    int64_t blocks;
    int64_t rises;
    int64_t rises_in_blocks;
    int64_t falls;
    int64_t first_rise; /* the round */
    int64_t last_rise;
    int64_t longest_pause;
    int64_t warm_up; /* the bytes up to and including the first rise */
    int64_t last_gain;
    bool is_uneven;
} Pile;

/* Start one zeroed. */
typedef struct {
    Pile pile;
    int64_t level;
    int64_t collections;
    Pile largest_collected;
    /* What is left after each collection, for as long as that keeps rising. */
    int64_t rising_floors;
    int64_t first_floor_round;
    int64_t first_floor;
    int64_t last_floor_round;
    int64_t last_floor;
} Course;

void course_follow(Course *course, Step step, int64_t round);

/* What became of the line's blocks after its last round began. */
typedef enum {
    FINALE_SAYS_NOTHING, /* all went at once, or an OOM came first */
    FINALE_RISES,
    FINALE_EVICTS, /* the oldest went and the rest stayed, as in a cache that is full */
    FINALE_STOPS,  /* the loop went on without the line, as when a cache no longer misses */
} Finale;

typedef struct {
    int64_t rounds;
    int64_t long_lived; /* blocks that outlast the round after their own */
    Finale finale;
    int64_t final_gain;
    bool sizes_may_grow;   /* without a leak, as they do during a reply */
    bool must_rise_evenly; /* the loop may only be copying one thing after another */
} Circumstances;

typedef struct {
    GrowthKind kind;
    int64_t bytes_per_rise;
    int64_t rises;
    int64_t first_round;
    int64_t last_round;
    bool is_one_block; /* that is replaced by a larger one */
} Judgement;

Judgement course_judge(const Course *course, Circumstances circumstances);

#endif
