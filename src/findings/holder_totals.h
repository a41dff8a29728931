/* What the program's variables hold, as far as `snapviz record` saw. */
#ifndef SNAPVIZ_FINDINGS_HOLDER_TOTALS_H
#define SNAPVIZ_FINDINGS_HOLDER_TOTALS_H

#include "findings/study.h"

bool knows_holders(const DeviceStudy *device);
/* The largest holders of the blocks that are allocated at a moment, largest first. A model's own
 * weights, gradients and state are left out, since their modules say more. */
HolderTotalVec holder_totals(Arena *arena, const DeviceStudy *device, Moment moment);

#endif
