/* The answers of `what-if`, for the terminal, Markdown and pages alike. */
#ifndef SNAPVIZ_RENDER_TEXT_WHAT_IF_TEXT_H
#define SNAPVIZ_RENDER_TEXT_WHAT_IF_TEXT_H

#include "findings/what_if.h"
#include "render/write/out.h"

Statement prediction_statement(Arena *arena, const Prediction *prediction);
Statement ranking_statement(Arena *arena, const Ranking *ranking);
/* Why a device cannot be replayed. */
const char *replay_obstacle(const DeviceStudy *device);

/* The tables and caveats that follow the statement. */
void prediction_details(Out *out, const Prediction *prediction);
void ranking_details(Out *out, const Ranking *ranking);

#endif
