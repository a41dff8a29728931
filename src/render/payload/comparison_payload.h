/* The differential flamegraph for the script, in each of the frame modes. */
#ifndef SNAPVIZ_RENDER_PAYLOAD_COMPARISON_PAYLOAD_H
#define SNAPVIZ_RENDER_PAYLOAD_COMPARISON_PAYLOAD_H

#include "compare/comparison.h"
#include "render/write/out.h"

void comparison_payload_write(Out *out, const Comparison *comparison, FramesMode initial);

#endif
