/* Chooses what to say about a device. */
#ifndef SNAPVIZ_FINDINGS_FINDINGS_H
#define SNAPVIZ_FINDINGS_FINDINGS_H

#include "findings/study.h"

/* Most important first. The device's figures must be complete. */
FindingVec findings_for(Arena *arena, const DeviceStudy *device);

#endif
