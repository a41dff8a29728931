/* The differential flamegraph for the script, in each of the frame modes. */
#ifndef SNAPVIZ_RENDER_COMPARISON_PAYLOAD_H
#define SNAPVIZ_RENDER_COMPARISON_PAYLOAD_H

#include "analysis/comparison.h"
#include "render/out.h"

void comparison_payload_write(Out *out, const Comparison *comparison, FramesMode initial);

#endif
