/* What is worth keeping of a recording: its figures and findings.
 *
 * A summary is small and refers to nothing in the snapshot, so thousands can be held at once. It is
 * also what `summary --format json` saves and later runs read back. Any figure may be UNKNOWN
 * unless noted. Each member has a row in summary_fields.c. */
#ifndef SNAPVIZ_MODEL_SUMMARY_H
#define SNAPVIZ_MODEL_SUMMARY_H

#include "model/snapshot.h"

enum { SUMMARY_SCHEMA = 1 };

typedef enum {
    MEASURE_ALLOCATED, /* always known */
    MEASURE_ACTIVE,
    MEASURE_REQUESTED,
    MEASURE_RESERVED,
    MEASURE_COUNT,
} Measure;

typedef struct {
    int64_t bytes[MEASURE_COUNT];
} Measures;

/* How much of the process's life a trace covers. */
typedef enum {
    HISTORY_WHOLE,
    HISTORY_BEGAN_LATE,
    HISTORY_WRAPPED, /* its oldest entries were overwritten */
    HISTORY_NONE,
    HISTORY_UNKNOWN,
} History;

/* Why a run's true peak may be above that of its history. Where several apply, the first holds. */
typedef enum {
    SHORTFALL_NONE,
    SHORTFALL_HOST_ONLY, /* a profile that logged no GPU memory */
    SHORTFALL_NO_HISTORY,
    SHORTFALL_ONE_EVENT, /* which is what recording without history leaves */
    SHORTFALL_WINDOW,
    SHORTFALL_CRASH,   /* it died of an OOM on this device */
    SHORTFALL_FAILED,  /* it died of something else */
    SHORTFALL_WENT_ON, /* the process ran on after the snapshot */
    SHORTFALL_WRAPPED,
    SHORTFALL_PEAK_LOST, /* from the history, though PyTorch counted it; see process_peak() */
    SHORTFALL_UNDERCOUNT,
    SHORTFALL_OF_LATER_RELEASE,
} Shortfall;

/* What a recording covers. model/coverage.h has the questions to ask of it. */
typedef struct {
    Shortfall shortfall;
    int64_t lost_ooms;    /* how many more PyTorch counted than the history shows */
    const char *ended_by; /* the exception or signal that the process died of; may be NULL */
} Coverage;

typedef enum {
    STAGE_TRAINING,
    STAGE_EVALUATION, /* calls of a model that no backward pass uses, in a run that trains */
    STAGE_UNKNOWN,
} Stage;

/* The allocated peak of each stage. */
typedef struct {
    int64_t bytes[STAGE_UNKNOWN];
} StagePeaks;

/* The code that an allocation is attributed to. */
typedef struct {
    const char *text;
    const char *file;     /* NULL when unknown */
    const char *function; /* NULL when unknown */
    uint32_t line;        /* 0 when unknown */
} Site;

typedef struct {
    Site site;
    int64_t bytes;
    int64_t count;         /* UNKNOWN where the input logs only a total */
    int64_t block_size;    /* if all its blocks have one size */
    const char *package;   /* NULL for the user's own code; the rest may be NULL too */
    const char *operators; /* the few that hold the most */
    const char *caller;    /* for a site in a package: the user's line that leads there */
    const char *module;    /* the part of the model whose calls made nearly all of it */
    const char *held_by;   /* the variable that holds nearly all of it */
} SiteTotal;

typedef VEC(SiteTotal) SiteTotalVec;

typedef struct {
    const char *name;
    int64_t bytes;
} NamedBytes;

typedef VEC(NamedBytes) NamedBytesVec;

/* What the modules of one folded name hold themselves, apart from the modules within them. */
typedef struct {
    const char *name;       /* NULL for what is outside any module */
    const char *class_name; /* may be NULL */
    int64_t count;          /* of the modules that are folded together */
    int64_t bytes;
    NamedBytesVec categories; /* those that it has any of */
} ModuleTotal;

/* Each module is followed by those within it. */
typedef VEC(ModuleTotal) ModuleTotalVec;

typedef struct {
    Holder holder;
    int64_t bytes;
    int64_t count; /* of blocks */
} HolderTotal;

typedef VEC(HolderTotal) HolderTotalVec;

typedef enum {
    VERDICT_LIMIT,
    VERDICT_FRAGMENTATION,
    VERDICT_CAPACITY,
    VERDICT_UNKNOWN,
} Verdict;

/* Why a program ran out of memory. A verdict describes only the moment at which it did. */
typedef enum {
    CAUSE_LIMIT,
    CAUSE_FRAGMENTATION,
    CAUSE_CAPACITY, /* the device was full, or the step was heading for more than it holds */
    CAUSE_LEAK,
    CAUSE_PILE_UP, /* of what a loop gathers and would have given back */
    CAUSE_UNKNOWN,
} Cause;

static inline Cause cause_of_verdict(Verdict verdict) {
    static const Cause causes[] = {CAUSE_LIMIT, CAUSE_FRAGMENTATION, CAUSE_CAPACITY, CAUSE_UNKNOWN};
    return causes[verdict];
}

typedef struct {
    Site site;
    int64_t bytes;    /* the site's blocks in partly used segments */
    int64_t stranded; /* its share of the free bytes in those segments */
} Pin;

typedef VEC(Pin) PinVec;

typedef struct {
    int64_t event;
    Site site;
    int64_t size;
    int64_t device_free;
    int64_t cached_free;
    int64_t largest_free_block;
    Verdict verdict;
    Cause cause;
    int64_t piled_up; /* the bytes that earlier rounds of a loop had left behind */
    PinVec pinned_by;
    Stage stage;
    Answer survived;   /* the program went back to work */
    bool is_probe;     /* known to be a library trying a workspace size, as cuDNN does */
    int64_t reachable; /* all that PyTorch could have had */
    int64_t needed;    /* the allocated peak that the step was heading for */
    bool remedies_known;
    TextVec remedies; /* best first; each gets past this event in a replay */
} Oom;

typedef VEC(Oom) OomVec;

/* How a growth ends, where its being a leak, a suspect or garbage does not say. */
typedef enum {
    GROWTH_ENDS_AS_USUAL,
    GROWTH_ENDS_IN_PAUSE,    /* what it gained stays, and it gains no more */
    GROWTH_ENDS_IN_TURNOVER, /* the oldest blocks go as new ones come */
    GROWTH_ENDS_WITH_LOOP,   /* the loop gathers it, and gives it back once */
} GrowthEnd;

/* A site whose memory grows over `steps` rounds of its loop. */
typedef struct {
    Site site;
    int64_t bytes_per_step;
    int64_t steps;
    Holder holder; /* of most of those bytes, if `snapviz record` saw one */
    /* The rest serve the wording, and are not saved. */
    int64_t bytes; /* gained in all */
    GrowthEnd end;
    Stage stage;
    bool is_occasional; /* its line runs in only some of the steps, and the rate is for those */
} Growth;

typedef VEC(Growth) GrowthVec;

typedef enum {
    BASIS_REPLAY,
    BASIS_ESTIMATE,
    BASIS_UNKNOWN,
} Basis;

typedef enum {
    PRICE_FREE,
    PRICE_SLOWER,
    PRICE_NUMERICS, /* the results differ */
    PRICE_UNKNOWN,
} Price;

/* What a change to the program would make of the peak. */
typedef struct {
    const char *change;
    int64_t peak_after;
    Basis basis;
    Price price;
    Site site;     /* the line to change; its text may be NULL */
    TextVec paste; /* what to type */
} Saving;

/* Several changes together, and the allocated peak with them. */
typedef struct {
    TextVec changes;
    const char *conf; /* the allocator's settings, whole; may be NULL */
    int64_t capacity; /* that it fits */
    int64_t peak_after;
} PlanSummary;

typedef enum {
    RANGE_ANNOTATION,
    RANGE_COMPILE_CONTEXT,
} RangeKind;

/* The allocated peak within all the ranges of one name. */
typedef struct {
    const char *name;
    RangeKind kind;
    int64_t count;
    int64_t peak;
} RangePeak;

typedef VEC(RangePeak) RangePeakVec;

typedef enum {
    FINDING_OOM,
    FINDING_LEAK,
    FINDING_OUTLIER,
    FINDING_PEAK,
    FINDING_GARBAGE,
    FINDING_CACHE,
    FINDING_STEPS,
    FINDING_CHANGE,
    FINDING_SAVING,
    FINDING_SUSPECT,
    FINDING_WAITING,
    FINDING_WORKSPACES,
    FINDING_ALTERNATIVES,
    FINDING_NOTE,
    FINDING_OF_LATER_RELEASE,
} FindingKind;

/* A finding, put into words. */
typedef struct {
    FindingKind kind;
    const char *text;
    TextVec evidence;
    int64_t details;    /* how many of those, at the end, one screen can do without */
    const char *change; /* the name of the change that the remedy makes; may be NULL */
    const char *remedy; /* what to do, and then why; may be NULL */
    TextVec paste;      /* the lines to type for the remedy, which are never wrapped */
    TextVec sites;      /* those that the sentences name, for a page to link */
} Statement;

typedef VEC(Statement) StatementVec;

static inline bool statement_is_urgent(const Statement *finding) {
    return finding->kind == FINDING_OOM || finding->kind == FINDING_LEAK;
}

enum { OUTLINE_COLUMNS = 240, OUTLINE_TOP = UINT8_MAX };

/* The most that is allocated in each stretch of the events, with OUTLINE_TOP for the peak. */
typedef struct {
    bool is_known;
    uint8_t heights[OUTLINE_COLUMNS];
} Outline;

/* A row in a tree of stacks. */
typedef struct {
    const char *frame;
    int64_t bytes;
    size_t depth;
    bool is_last;   /* of its siblings */
    bool continues; /* the row above, all of whose bytes it holds, at the same depth */
} Branch;

typedef VEC(Branch) BranchVec;

/* Who holds memory at a moment that the user chose. */
typedef struct {
    int64_t event;
    const char *moment_name;
    Measures totals;
    SiteTotalVec sites;
    NamedBytesVec categories;
    bool modules_known;
    ModuleTotalVec modules;
    bool holders_known;
    HolderTotalVec holders;
    NamedBytesVec groups; /* modules, streams, pools or blocks, if asked for */
    BranchVec stacks;     /* if asked for */
} Closeup;

typedef struct {
    int device;
    int64_t events;       /* those studied, which --from and --to may limit */
    int64_t first_event;  /* of those */
    int64_t total_events; /* in the recording */
    Answer undercounts;   /* memory from before the recording is missing from every figure */
    Measures start;
    Measures peak;
    Measures end;
    int64_t peak_event;
    bool has_facts;
    DeviceFacts facts;
    int64_t allocations;
    bool has_largest;
    SiteTotal largest_allocation;
    SiteTotalVec sites;       /* at the peak, largest first */
    NamedBytesVec categories; /* at the peak */
    bool categories_inferred;
    TextVec user_categories; /* those named by --category that any block falls into */
    bool modules_known;
    ModuleTotalVec modules; /* at the peak */
    bool holders_known;
    HolderTotalVec holders; /* likewise */
    History history;
    bool has_coverage; /* always, once a saved summary has been read */
    Coverage coverage;
    StagePeaks stages;
    bool ooms_known;
    OomVec ooms;
    bool leaks_known;
    int64_t steps;
    GrowthVec leaks;
    bool garbage_known;
    GrowthVec garbage;
    bool suspects_known;
    GrowthVec suspects;
    bool savings_known;
    VEC(Saving) savings;             /* lowest peak first */
    int64_t peak_after_free_savings; /* with all of those together, if there are several */
    bool has_pair;
    PlanSummary pair; /* of changes that save something together, and nothing alone */
    int64_t floor;
    bool has_plan;
    PlanSummary plan; /* after the OOM that the run died of */
    RangePeakVec ranges;
    StatementVec findings; /* most important first */
    Outline outline;       /* not saved */
    bool has_closeup;
    Closeup closeup;
} DeviceSummary;

typedef struct {
    const char *path;
    const char *format;
    const char *torch_version; /* may be NULL */
    TextVec warnings;
    SettingVec settings;
    VEC(DeviceSummary) devices;
} InputSummary;

typedef VEC(InputSummary) InputSummaryVec;

/* Each ends with NULL, which is the name of the last value. */
extern const char *const verdict_names[];
extern const char *const cause_names[];
extern const char *const history_names[];
extern const char *const shortfall_names[];
extern const char *const stage_names[];
extern const char *const basis_names[];
extern const char *const price_names[];
extern const char *const finding_kind_names[];

const char *measure_name(Measure measure);
/* "a leak", "fragmentation" and so on; from the verdict, for a summary that has no cause. */
const char *cause_phrase(const Oom *oom);
const char *finding_kind_name(FindingKind kind);

/* Whether known categories account for more than half of the bytes. */
bool categories_explain_most(const NamedBytesVec *categories);

/* A copy that lives wholly in `strings` and its arena. */
InputSummary summary_copy(Interner *strings, const InputSummary *summary);

/* Bytes a round, over all the sites. */
int64_t total_rate(const GrowthVec *sites);

/* The last OOM that the program is not known to have survived, or NULL. */
const Oom *device_crash(const DeviceSummary *device);

/* The peak that savings are held against: after a crash, what the whole step needed. */
int64_t device_whole_peak(const DeviceSummary *device);

/* All that ranks a device. It can outlive the summary. */
typedef struct {
    int device;
    bool crashed;
    int64_t peak;
} Urgency;

Urgency device_urgency(const DeviceSummary *device);
/* Negative when `left` needs attention before `right`: a crash first, then the higher allocated
 * peak, and the host last. */
int urgency_order(Urgency left, Urgency right);
int device_urgency_order(const DeviceSummary *left, const DeviceSummary *right);

#endif
