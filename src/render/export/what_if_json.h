#ifndef SNAPVIZ_RENDER_EXPORT_WHAT_IF_JSON_H
#define SNAPVIZ_RENDER_EXPORT_WHAT_IF_JSON_H

#include "findings/what_if.h"
#include "render/write/out.h"

void prediction_json(Out *out, const Prediction *prediction);
void ranking_json(Out *out, const Ranking *ranking);

#endif
