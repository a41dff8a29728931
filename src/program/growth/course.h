/* Judges how the blocks that one line keeps develop from one of its rounds to the next. */
#ifndef SNAPVIZ_PROGRAM_GROWTH_COURSE_H
#define SNAPVIZ_PROGRAM_GROWTH_COURSE_H

#include "model/summary.h"
#include "program/growth/thresholds.h"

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
    bool evicts; /* a block from before the round before went */
} NetChange;

/* What a line gained over the rounds since its blocks were last collected, that is, mostly freed.
 */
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
    bool has_evicted;
    bool outgrows_evictions; /* it has gained blocks since the first, so they do not bound it */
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

void course_follow(Course *course, NetChange change, int64_t round);

/* What became of the line's blocks after its last round began. */
typedef enum {
    LAST_ROUND_SAYS_NOTHING, /* all went at once, or an OOM came first */
    LAST_ROUND_RISES,
    LAST_ROUND_EVICTS, /* the oldest went and the rest stayed, as in a cache that is full */
    LAST_ROUND_SKIPS,  /* the loop went on without the line, as when a cache no longer misses */
} LastRound;

typedef struct {
    int64_t rounds;
    int64_t long_lived; /* blocks that outlast the round after their own */
    LastRound last_round;
    int64_t final_gain;
    bool sizes_may_grow;   /* without a leak, as they do during a reply */
    bool must_rise_evenly; /* the loop may only be copying one thing after another */
} SeriesFacts;

typedef struct {
    GrowthKind kind;
    int64_t bytes_per_rise;
    int64_t rises;
    int64_t first_round;
    int64_t last_round;
    int64_t bytes;
    /* Growth that has paused is a suspect, which only its share of the peak can make a leak. */
    GrowthEnd end;
    bool is_one_block; /* one block is replaced by a larger one in each round */
} Judgement;

Judgement course_judge(const Course *course, SeriesFacts facts);

#endif
