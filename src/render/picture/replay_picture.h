/* Two runs of one workload, event by event, on one scale. */
#ifndef SNAPVIZ_RENDER_PICTURE_REPLAY_PICTURE_H
#define SNAPVIZ_RENDER_PICTURE_REPLAY_PICTURE_H

#include "render/picture/picture.h"
#include "workload/run.h"

typedef struct {
    const Run *recorded;
    const Run *replayed;
    Moment replayed_until;
    int64_t capacity;    /* may be UNKNOWN */
    bool fails;          /* there */
    const char *caption; /* how it was replayed; may be NULL */
    const Oom *crash;    /* that the recorded run died of; may be NULL */
    int64_t needed;      /* by the whole step, past that crash; 0 if there is no estimate */
    bool needs_at_least;
} ReplayPicture;

void replay_picture(const Picture *picture, const ReplayPicture *replay);

#endif
