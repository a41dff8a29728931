/* The picture of each of the two answers that `what-if` gives. */
#ifndef SNAPVIZ_RENDER_PICTURE_WHAT_IF_PICTURE_H
#define SNAPVIZ_RENDER_PICTURE_WHAT_IF_PICTURE_H

#include "findings/what_if.h"
#include "render/picture/replay_picture.h"

ReplayPicture replay_of_prediction(const Prediction *prediction);
ReplayPicture replay_of_ranking(Arena *arena, const Ranking *ranking);
/* A file of its own, under the answer. */
void what_if_picture(const Picture *picture, const DeviceStudy *device, const Statement *answer,
                     ReplayPicture replay);

#endif
