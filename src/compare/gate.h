/* The rules of `snapviz check`. Every rule gets a result for every device, on either side of a
 * baseline, so what was not covered is as visible as what failed. */
#ifndef SNAPVIZ_COMPARE_GATE_H
#define SNAPVIZ_COMPARE_GATE_H

#include "base/pattern.h"
#include "compare/fleet.h"
#include "model/coverage.h"

/* What a question is about. A summary does not fall short by leaving out what was not asked. */
typedef struct {
    bool is_window; /* the events that --from and --to select */
    bool is_host;
} Scope;

typedef struct {
    int64_t max_peak; /* UNKNOWN for no rule, here and below */
    int64_t max_reserved;
    const Fleet *baseline; /* NULL for no rule */
    const Fleet *earlier;  /* snapshots of OOMs that have left the inputs' histories; may be NULL */
    int64_t max_growth_bytes;
    double max_growth_percent; /* used when max_growth_bytes is UNKNOWN */
    bool no_oom;
    bool no_leak;
    VEC(const regex_t *) allowed_leaks;
    bool is_strict; /* what is not checked fails the gate */
    Scope scope;
} GateRules;

typedef enum {
    RULE_MAX_PEAK,
    RULE_MAX_RESERVED,
    RULE_NO_OOM,
    RULE_NO_LEAK,
    RULE_MAX_GROWTH,
} Rule;

typedef enum {
    OUTCOME_PASSED,
    OUTCOME_FAILED,
    OUTCOME_NOT_CHECKED,
    OUTCOME_COUNT,
} Outcome;

/* What kept a rule from being checked. */
typedef enum {
    OBSTACLE_NONE,
    OBSTACLE_SHORTFALL,
    OBSTACLE_NO_DEVICE,
    OBSTACLE_NOT_RECORDED,
    OBSTACLE_TOO_FEW_STEPS,
    OBSTACLE_LOST_OOMS,   /* which may have been harmless probes */
    OBSTACLE_NO_BASELINE, /* for the file, or within its baseline for the device */
    OBSTACLE_BASELINE_SHORTFALL,
    OBSTACLE_ONLY_IN_BASELINE,
} Obstacle;

typedef struct {
    const InputSummary *input;
    const DeviceSummary *device; /* NULL if there is none */
} Checked;

typedef struct {
    Rule rule;
    Outcome outcome;
    Obstacle obstacle;
    Checked subject;     /* from the baseline, for OBSTACLE_ONLY_IN_BASELINE */
    Checked baseline;    /* for RULE_MAX_GROWTH, as far as one was found */
    Shortfall shortfall; /* the baseline's, for OBSTACLE_BASELINE_SHORTFALL */
    int64_t limit;       /* bytes, or a count of OOMs or leaks; these two may be UNKNOWN */
    int64_t measured;
    Stage stage;       /* the one that fails RULE_MAX_GROWTH, where the whole run would pass */
    GrowthVec leaks;   /* those that fail RULE_NO_LEAK */
    GrowthVec excused; /* those that --allow-leak lets through */
    const Oom *oom;    /* the one that fails RULE_NO_OOM */
    /* Who is to blame for a failure, by bytes held, grown, asked for or leaked in a step. */
    SiteTotalVec sites;
} RuleResult;

typedef struct {
    const Fleet *fleet;
    GateRules rules;
    TextVec unreadable;      /* a line for each file that did not load */
    VEC(RuleResult) results; /* those of one subject stand together */
    size_t counts[OUTCOME_COUNT];
    bool passed;
} Gate;

/* Fails with wrong usage on a bad expression, or unless the rules have `no_leak`. */
void gate_allow_leak(Arena *arena, GateRules *rules, const char *pattern);
Gate *gate_check(Arena *arena, const Fleet *fleet, const GateRules *rules, TextVec unreadable);
/* The measure whose peak a rule limits. */
Measure rule_measure(Rule rule);
/* The allocated peak that a result of RULE_MAX_GROWTH is about, on one of its two sides. */
int64_t gated_peak(const RuleResult *result, const DeviceSummary *device);
/* As its option is spelled, without the dashes. */
const char *rule_name(Rule rule);

#endif
