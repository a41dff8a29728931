/* What the user asks of a page or a picture. */
#ifndef SNAPVIZ_VIEW_OPTIONS_H
#define SNAPVIZ_VIEW_OPTIONS_H

#include "findings/study.h"
#include "view/grouping.h"

typedef enum {
    IMAGE_AUTO,
    IMAGE_SVG,
    IMAGE_PNG,
} ImageKind;

typedef enum {
    VIEW_REPORT, /* all of them */
    VIEW_TIMELINE,
    VIEW_SEGMENTS,
    VIEW_FLAMEGRAPH,
} View;

typedef struct {
    View view;
    const char *title; /* NULL for one made from the inputs */
    At at;
    Grouping group_by;
    FramesMode frames;
    ImageKind image;
    bool plots_segments;    /* the timeline shows segments instead of blocks */
    bool plots_never_freed; /* the timeline shows only the blocks that are never freed */
    bool is_static;
    bool is_fragment;
    TextVec passed_on; /* the user's options that a command for a narrower range should repeat */
    int jobs;          /* threads that may be used; the result is the same with any number */
} ViewOptions;

#define DEFAULT_VIEW_OPTIONS ((ViewOptions){.group_by = GROUP_BY_DEFAULT})

#endif
