/* The rules of `snapviz check`. */
#ifndef SNAPVIZ_COMPARE_GATE_H
#define SNAPVIZ_COMPARE_GATE_H

#include "compare/fleet.h"

typedef struct {
    int64_t max_peak; /* UNKNOWN for no rule, here and below */
    int64_t max_reserved;
    const Fleet *baseline; /* NULL for no rule */
    int64_t max_growth_bytes;
    double max_growth_percent; /* used when max_growth_bytes is UNKNOWN */
    bool no_oom;
    bool no_leak;
} GateRules;

typedef enum {
    OUTCOME_PASSED,
    OUTCOME_FAILED,
    OUTCOME_NOT_CHECKED,
} Outcome;

typedef struct {
    Outcome outcome;
    const char *subject; /* the file and device */
    const char *rule;    /* as its option is spelled */
    const char *text;    /* the measured value and the limit */
    const char *blame;   /* the sites responsible for a failure, or NULL */
} RuleResult;

typedef VEC(RuleResult) RuleResultVec;

RuleResultVec gate_check(Arena *arena, const Fleet *fleet, const GateRules *rules);

#endif
