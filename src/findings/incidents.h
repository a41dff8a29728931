/* The few OOMs that get a finding, and the remedies of them all. */
#ifndef SNAPVIZ_FINDINGS_INCIDENTS_H
#define SNAPVIZ_FINDINGS_INCIDENTS_H

#include "findings/study.h"

typedef enum {
    SEVERITY_FATAL,
    SEVERITY_SURVIVED,
    SEVERITY_PROBE,
} Severity;

static inline Severity oom_severity(const Oom *oom) {
    return oom->is_probe                 ? SEVERITY_PROBE
           : oom->survived == ANSWER_YES ? SEVERITY_SURVIVED
                                         : SEVERITY_FATAL;
}

/* Whether the step was heading for more than a remedy leaves. */
bool falls_short(const Incident *incident, const Plan *trial);
/* The last comes first. Also gives `ooms` their causes, their remedies and what their steps needed.
 */
IncidentVec incidents_find(Arena *arena, const DeviceStudy *device, OomVec *ooms,
                           bool wants_remedies);
/* The bytes that earlier rounds left behind, if they are why it ran out; else 0. */
int64_t piled_up_bytes(const Incident *incident);

#endif
