/* `check --format json`. */
#ifndef SNAPVIZ_RENDER_EXPORT_GATE_JSON_H
#define SNAPVIZ_RENDER_EXPORT_GATE_JSON_H

#include "compare/gate.h"
#include "render/write/out.h"

void gate_json(Out *out, const Gate *gate);

#endif
