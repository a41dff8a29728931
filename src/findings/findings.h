/* Chooses what to say about a device. */
#ifndef SNAPVIZ_FINDINGS_FINDINGS_H
#define SNAPVIZ_FINDINGS_FINDINGS_H

#include "findings/study.h"

/* Most important first. The device's figures must be complete. */
FindingVec findings_for(Arena *arena, const DeviceStudy *device);
/* The site that holds most of the memory of unknown purpose. Its text is NULL if none does. */
Site unknown_holder(Arena *arena, const DeviceStudy *device, Moment moment);
/* The bytes of the output layer's logits, their copies and their gradients. */
int64_t logits_at(const DeviceStudy *device, Moment moment);
/* Whether a remedy is worth telling beside what is advised for an OOM. */
bool is_alternative(const Incident *crash, const Plan *trial);

#endif
