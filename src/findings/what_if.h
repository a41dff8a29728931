/* A recording replayed with other settings, another capacity, or changes to the program. */
#ifndef SNAPVIZ_FINDINGS_WHAT_IF_H
#define SNAPVIZ_FINDINGS_WHAT_IF_H

#include "findings/study.h"

typedef struct {
    const char *conf; /* NULL for the recorded settings */
    bool expands;     /* expandable segments, on top of those */
    int64_t capacity; /* UNKNOWN for what the recording shows */
    ChangeVec changes;
} Question;

static inline bool question_is_open(const Question *question) {
    return !question->conf && !question->expands && question->capacity == UNKNOWN &&
           question->changes.count == 0;
}

typedef enum {
    CAVEAT_DIFFERS = 1 << 0, /* the simulator does not reproduce the recorded placement */
    CAVEAT_OTHER_BACKEND = 1 << 1,
    CAVEAT_BEGAN_LATE = 1 << 2,
    CAVEAT_AFRESH = 1 << 3, /* older blocks were placed anew */
    CAVEAT_ENDS_AT_OOM = 1 << 4,
    CAVEAT_CAUGHT_OOMS = 1 << 5,
    CAVEAT_CAP_ASSUMED = 1 << 6,
    CAVEAT_FRACTION_IDLE = 1 << 7,
    CAVEAT_COLLECTION_IDLE = 1 << 8,
    CAVEAT_CANNOT_EXPAND = 1 << 9,
    CAVEAT_DELAYED_FREES = 1 << 10,
    CAVEAT_PRIVATE_POOLS = 1 << 11,
    CAVEAT_LOWER_BOUND = 1 << 12, /* for another reason than an OOM at the recording's end */
    CAVEAT_PEAK_LOST = 1 << 13,   /* from the history, though PyTorch counted it */
} Caveat;

/* What every answer rests on. */
typedef struct {
    const DeviceStudy *device;
    const char *conf;
    Basis basis;
    unsigned caveats;
    Moment differs_at;
    Measures recorded;   /* the peaks to hold the answer against */
    const Run *replayed; /* NULL unless a picture is wanted */
    Moment replayed_until;
} Grounds;

typedef struct {
    Grounds grounds;
    int64_t capacity; /* UNKNOWN for no limit */
    bool expands;
    Plan plan;
    Simulation simulation;
    double largest_batch; /* the factor that still gets through; 0 for none, negative if not looked
                             for */
    bool fails_later;     /* the completed run does, though the replay gets past the OOM */
    const Plan *further;  /* with which it would fit; may be NULL */
} Prediction;

typedef struct {
    SettingOption option;
    int64_t smallest_capacity;
    int64_t printed_capacity; /* the next round size that fits too */
} RankedSetting;

typedef struct {
    Grounds grounds;
    int64_t smallest_capacity; /* with the recorded settings */
    int64_t printed_capacity;
    VEC(RankedSetting) settings; /* all that were tried, best first */
    size_t helpful;              /* how many of those need less */
} Ranking;

/* The device must be one that can be replayed. */
Prediction *what_if_predict(Arena *arena, const DeviceStudy *device, const Question *question,
                            bool wants_picture);
Ranking *what_if_rank(Arena *arena, const DeviceStudy *device, bool wants_picture);

#endif
