#ifndef SNAPVIZ_RENDER_PAGE_COMPARISON_PAGE_H
#define SNAPVIZ_RENDER_PAGE_COMPARISON_PAGE_H

#include "compare/comparison.h"
#include "render/picture/views.h"

void comparison_page(Out *out, const Comparison *comparison, const ViewOptions *options);

#endif
