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

/* A plan for a lower bound is less sure than a remedy that a replay has proved. */
static inline bool leads_with_plan(const Incident *incident) {
    return incident->plan && (incident->plan->fits == ANSWER_YES || !incident->advised);
}

/* The last comes first. Also gives `ooms` their causes, their remedies and what their steps needed.
 */
IncidentVec incidents_find(Arena *arena, const DeviceStudy *device, OomVec *ooms,
                           bool wants_remedies);
/* That of the OOM that the run died of, or NULL. */
const Incident *fatal_incident(const DeviceStudy *device);
/* Whether enough had piled up that no plan would fit for long without stopping it. */
bool keeps_growing(const Incident *crash);
/* The bytes that earlier rounds left behind, if they are why it ran out; else 0. */
int64_t piled_up_bytes(const Incident *incident);

#endif
