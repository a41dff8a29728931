/* The views of one device, as pictures. */
#ifndef SNAPVIZ_RENDER_PICTURE_VIEWS_H
#define SNAPVIZ_RENDER_PICTURE_VIEWS_H

#include "render/picture/picture.h"
#include "view/flame.h"
#include "view/timeline.h"

/* A device, ready to be drawn. */
typedef struct {
    const DeviceStudy *device;
    const ViewOptions *options;
    Holdings holdings;
    Moment focus;
    const Bands *all_bands; /* for each of the BAND_GROUPINGS */
    Bands bands;            /* those that the options ask for */
    const Axis *axis;       /* NULL when there are no events */
} Scene;

/* A device that lacks the moment asked for is shown at its peak. */
Scene scene_new(Arena *arena, const DeviceStudy *device, const ViewOptions *options);
const char *frames_mode_name(FramesMode mode);

/* "a.pickle, device 0", and its events if they are not all. */
const char *picture_subject(Arena *arena, const InputSummary *input, const DeviceSummary *device);
const char *view_title(const ViewOptions *options, View view);
/* Follows the title: "by site", or "at the peak (event 12)". */
const char *view_caption(Arena *arena, const Scene *scene, View view);
/* Why a view cannot be drawn and how to record what it lacks, or NULL if it can. */
const char *view_obstacle(const Scene *scene, View view);
/* A view that cannot be drawn gives a picture of its obstacle. */
void view_picture(const Picture *picture, const Scene *scene, View view);
/* The top level that the options give the flamegraph, or GROUP_BY_DEFAULT for none. */
Grouping requested_top_level(const ViewOptions *options);
Flame *scene_flame(Arena *arena, const Scene *scene, bool keeps_every_branch);

#endif
