/* A comparison for the script: the differential flamegraph in each of the frame modes, and what the
 * sites that the page links hold over time. */
#ifndef SNAPVIZ_RENDER_PAYLOAD_COMPARISON_PAYLOAD_H
#define SNAPVIZ_RENDER_PAYLOAD_COMPARISON_PAYLOAD_H

#include "compare/comparison.h"
#include "render/write/out.h"
#include "view/timeline.h"

typedef struct {
    const Comparison *comparison;
    FramesMode frames;
    TextVec linked_sites;
    const Axis *axes[2]; /* before and after; NULL for a side with no timeline */
    int64_t top_bytes;   /* of both timelines */
} ComparisonScene;

void comparison_payload_write(Out *out, const ComparisonScene *scene);

#endif
