/* The answers of `what-if`, with the recorded and the replayed run on one scale. */
#ifndef SNAPVIZ_RENDER_PAGE_WHAT_IF_PAGE_H
#define SNAPVIZ_RENDER_PAGE_WHAT_IF_PAGE_H

#include "findings/what_if.h"
#include "render/picture/views.h"

void prediction_page(Out *out, const Prediction *prediction, const ViewOptions *options);
void ranking_page(Out *out, const Ranking *ranking, const ViewOptions *options);

#endif
