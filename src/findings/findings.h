/* Puts a device's figures into sentences, with their evidence. */
#ifndef SNAPVIZ_FINDINGS_FINDINGS_H
#define SNAPVIZ_FINDINGS_FINDINGS_H

#include "findings/study.h"

/* Most important first. The device's summary must be complete but for its findings. */
StatementVec findings_for(Arena *arena, const DeviceStudy *device);

#endif
