/* `summary --format json`. It is stored data: keys may be added, but never removed or changed. */
#ifndef SNAPVIZ_RENDER_EXPORT_SUMMARY_JSON_H
#define SNAPVIZ_RENDER_EXPORT_SUMMARY_JSON_H

#include "compare/fleet.h"
#include "render/write/out.h"

void summary_json(Out *out, const Fleet *fleet);

#endif
