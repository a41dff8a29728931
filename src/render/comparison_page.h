#ifndef SNAPVIZ_RENDER_COMPARISON_PAGE_H
#define SNAPVIZ_RENDER_COMPARISON_PAGE_H

#include "analysis/comparison.h"
#include "render/views.h"

void comparison_page(Out *out, const Comparison *comparison, const ViewOptions *options);
/* The differential flamegraph. */
void comparison_picture(const Picture *picture, const Comparison *comparison, FramesMode frames);

#endif
