/* Holds the simulator to a recording: under the recorded settings it must give the recorded
 * placement. */
#ifndef SNAPVIZ_CHANGES_EDIT_SELF_CHECK_H
#define SNAPVIZ_CHANGES_EDIT_SELF_CHECK_H

#include "replay/recording.h"

typedef struct {
    Moment differs_at; /* or NEVER */
    bool ties_by_age;  /* the order of ties that follows the recording furthest */
} SelfCheck;

/* `device_total` may be NO_LIMIT. */
SelfCheck self_check(Arena *arena, const Recording *recording, int64_t device_total);

#endif
