/* The views of one device, as pictures. */
#ifndef SNAPVIZ_RENDER_PICTURE_VIEWS_H
#define SNAPVIZ_RENDER_PICTURE_VIEWS_H

#include "render/picture/svg.h"
#include "view/flame.h"
#include "view/timeline.h"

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
    int jobs; /* threads that may be used; the result is the same with any number */
} ViewOptions;

#define DEFAULT_VIEW_OPTIONS ((ViewOptions){.group_by = GROUP_BY_DEFAULT})

/* A device, ready to be drawn. */
typedef struct {
    const DeviceStudy *device;
    const ViewOptions *options;
    Holdings holdings;
    Moment focus;
    Bands bands;
    const Axis *axis; /* NULL when there are no events */
} Scene;

/* A device that lacks the moment asked for is shown at its peak. */
Scene scene_new(Arena *arena, const DeviceStudy *device, const ViewOptions *options);
/* The command line that makes a report of this device, quoted for a POSIX shell. */
const char *scene_command(Arena *arena, const Scene *scene);
const char *frames_mode_name(FramesMode mode);

/* Why a view cannot be drawn and how to record what it lacks, or NULL if it can. */
const char *view_obstacle(const Scene *scene, View view);
/* A view that cannot be drawn gives a picture of its obstacle. */
void view_picture(const Picture *picture, const Scene *scene, View view);
/* The top level that the options give the flamegraph, or GROUP_BY_DEFAULT for none. */
Grouping requested_top_level(const ViewOptions *options);
Flame *scene_flame(Arena *arena, const Scene *scene, bool keeps_every_branch);

#endif
