/* Explains out-of-memory events. Those of one site and verdict share a finding. */
#ifndef SNAPVIZ_FINDINGS_OOM_FINDINGS_H
#define SNAPVIZ_FINDINGS_OOM_FINDINGS_H

#include "findings/study.h"

/* The last OOM comes first, since that is the one a run dies of. */
StatementVec oom_findings(Arena *arena, const DeviceStudy *device);

#endif
