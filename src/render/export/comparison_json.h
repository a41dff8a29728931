/* `compare --format json`. */
#ifndef SNAPVIZ_RENDER_EXPORT_COMPARISON_JSON_H
#define SNAPVIZ_RENDER_EXPORT_COMPARISON_JSON_H

#include "compare/comparison.h"
#include "render/write/out.h"

void comparison_json(Out *out, const Comparison *comparison);

#endif
