/* Which of a fleet's GPUs stands out, and why. */
#ifndef SNAPVIZ_COMPARE_WHICH_RANK_H
#define SNAPVIZ_COMPARE_WHICH_RANK_H

#include "compare/fleet.h"

/* A peak within this share of the median's is no outlier. */
enum { USUAL_SPREAD_PERCENT = 2 };

typedef enum {
    OVERSIZE_NONE,
    OVERSIZE_REQUEST, /* the one that failed, against the median's largest block */
    OVERSIZE_BLOCK,   /* the largest, against the median's largest */
    OVERSIZE_AVERAGE, /* of a site's blocks at the peak, against the same site's on the median */
} OversizeKind;

/* A site whose blocks are far larger on one member than on its median. */
typedef struct {
    OversizeKind kind;
    const Member *member;
    Site site;
    int64_t size;
    int64_t usual_size;
    int64_t excess; /* the bytes that this costs */
} Oversize;

/* The peaks of the peers that did not run out of memory. */
typedef struct {
    int64_t count;
    int64_t lowest;
    int64_t highest;
} Survivors;

typedef struct {
    int64_t gpus;
    int64_t crashed;
    int64_t recovered; /* ran out of memory and went on */
    int64_t leaking;
    int64_t without_history;
    int64_t windows; /* studied only in part */

    const Member *subject; /* the fullest that crashed, else the outlier; NULL if there is none */
    int direction;         /* +1 if its peak is well above its median's, -1 if well below, or 0 */
    SiteTotalVec differences; /* from its median, in that direction */
    Survivors survivors;
    Oversize oversize;
} RankFinding;

/* The fleet must have peers. */
RankFinding which_rank(Arena *arena, const Fleet *fleet);

#endif
