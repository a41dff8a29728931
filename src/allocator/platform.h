/* What the recording's platform and version of PyTorch make of the allocator's settings. */
#ifndef SNAPVIZ_ALLOCATOR_PLATFORM_H
#define SNAPVIZ_ALLOCATOR_PLATFORM_H

#include "allocator/settings.h"

/* The environment variable to change: the one that is in force, else the one that is always read.
 */
const char *allocator_variable(const Snapshot *snapshot);
bool is_from_windows(const Snapshot *snapshot);
/* Whether expandable_segments:True has any effect. */
bool platform_can_expand(const Snapshot *snapshot, const Settings *recorded);

/* Such as Ascend's, which has settings of its own and does not read CUDA's. */
static inline bool is_other_backend(const Settings *recorded) {
    return recorded->padding > 0;
}

#endif
