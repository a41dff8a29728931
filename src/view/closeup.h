/* What `summary` shows of a device beyond its saved figures. It is worked out while the recording
 * is at hand, since only summaries outlive it. */
#ifndef SNAPVIZ_VIEW_CLOSEUP_H
#define SNAPVIZ_VIEW_CLOSEUP_H

#include "view/bands.h"

typedef struct {
    bool is_wanted; /* any of the following was asked for */
    At at;
    Grouping group_by;
    bool has_stacks;
    FramesMode frames;
} CloseupOptions;

#define NO_CLOSEUP ((CloseupOptions){.group_by = GROUP_BY_DEFAULT})

/* The study's summary with an outline for each device that has events, and a closeup, if one is
 * wanted, for each that has the moment. A device that died of an OOM has one of that by default. */
InputSummary summary_with_closeups(Arena *arena, const Study *study, const CloseupOptions *options);

#endif
