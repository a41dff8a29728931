#ifndef SNAPVIZ_RENDER_PICTURE_TIMELINE_PICTURE_H
#define SNAPVIZ_RENDER_PICTURE_TIMELINE_PICTURE_H

#include "render/picture/picture.h"
#include "view/completion.h"
#include "view/timeline.h"

typedef struct {
    const Axis *axis;
    const Bands *bands;
    Moment focus;                     /* the moment that the legend's figures are for */
    bool by_allocation;               /* a stripe for each allocation, instead of bands */
    int64_t ceiling;                  /* the least that the y axis must reach */
    int height;                       /* of the plot */
    const CompletionView *completion; /* to draw past the OOM; may be NULL */
} TimelinePicture;

/* The most that the picture of these holdings has to show. */
int64_t timeline_ceiling(const Holdings *holdings);
/* The bytes at the top of a plot with that ceiling. */
int64_t timeline_top(int64_t ceiling);
void timeline_picture(const Picture *picture, const TimelinePicture *timeline);

#endif
