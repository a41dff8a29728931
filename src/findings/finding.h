/* What is worth saying about a device, as records. render/text puts them into words. */
#ifndef SNAPVIZ_FINDINGS_FINDING_H
#define SNAPVIZ_FINDINGS_FINDING_H

#include "changes/search/remedies.h"
#include "changes/search/savings.h"
#include "workload/layout.h"

/* Why the largest free block could not serve a request. */
typedef enum {
    HOLE_TOO_SMALL,
    HOLE_IN_PRIVATE_POOL,
    HOLE_OUTSIDE_PRIVATE_POOL,
    HOLE_ON_OTHER_STREAM,
    HOLE_OF_OTHER_SIZE_CLASS,
    HOLE_KEPT_WHOLE,
    HOLE_UNEXPLAINED,
} HoleExcuse;

/* The last of the OOMs that share a site and a verdict, and the state around it. */
typedef struct {
    const Oom *oom;
    size_t failure;
    int64_t count;
    int64_t first_event;
    int64_t others; /* OOMs that no finding describes */
    Layout layout;
    HoleExcuse excuse;
    int64_t free_in_other_pools; /* private ones, which the request could not use */
    int64_t allocated;
    SiteTotalVec sites;
    NamedBytesVec categories;
    Site unknown_holder;
    const Completion *completion; /* may be NULL, like the next */
    const Plan *plan;             /* only for the OOM that the run died of */
    int64_t capacity;             /* what PyTorch could have had; may be UNKNOWN */
    bool is_replayed;
    bool replay_fails_too; /* with nothing changed */
    TrialVec remedies;     /* best first */
    const Plan *advised;   /* the one to lead with; may be NULL */
} Incident;

typedef VEC(Incident) IncidentVec;

typedef struct {
    GrowthVec sites;
    int64_t peak_after; /* with each freed at the end of its round; or UNKNOWN */
    bool holds_graph;   /* of a pass with no backward pass */
    bool retains_graph; /* past a backward pass */
} GrowthEvidence;

typedef struct {
    int64_t older_unknown; /* bytes at the peak of which nothing can be told */
    int64_t older_inferred;
    Site unknown_holder; /* of most of the memory of unknown purpose; its text may be NULL */
    const char *range;   /* the innermost annotation around it; may be NULL */
} PeakEvidence;

/* Free bytes that only some requests can use. */
typedef struct {
    int64_t in_private_pools;
    int64_t pools;
    int64_t pool_streams;
    int64_t on_other_streams; /* than the one with the most */
    int64_t streams;
} IdleEvidence;

typedef struct {
    FindingKind kind;
    Site site; /* its text is NULL where none applies */
    int64_t bytes;
    Moment moment;
    union {
        const Incident *incident; /* FINDING_OOM and FINDING_ALTERNATIVES */
        GrowthEvidence growth;    /* FINDING_LEAK, FINDING_SUSPECT and FINDING_GARBAGE */
        PeakEvidence peak;
        const Plan *saving;
        IdleEvidence idle; /* FINDING_CACHE */
        int64_t count;     /* of workspaces, or of steps */
    };
} Finding;

typedef VEC(Finding) FindingVec;

#endif
