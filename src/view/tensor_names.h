/* What to call a single block, from what `snapviz record` saw of it. */
#ifndef SNAPVIZ_VIEW_TENSOR_NAMES_H
#define SNAPVIZ_VIEW_TENSOR_NAMES_H

#include "findings/study.h"

/* Within its module: "weight", "weight.grad" or "weight.exp_avg". "" where it is unknown. */
const char *name_text(Arena *arena, const TensorLabel *label);
/* "[16, 512, 2000], float32", or "". */
const char *shape_text(Arena *arena, const TensorShape *shape);
/* "Net.embed.weight [32000, 768], float32". A block with no such name goes by the variable that
 * holds it, or else by its module and its site. */
const char *tensor_description(Arena *arena, const DeviceStudy *device, size_t request);

#endif
