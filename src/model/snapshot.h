/* One recording, whatever file it came from. It is read-only once loaded. */
#ifndef SNAPVIZ_MODEL_SNAPSHOT_H
#define SNAPVIZ_MODEL_SNAPSHOT_H

#include "base/numbers.h"
#include "model/facts.h"
#include "model/trace.h"

enum { HOST_DEVICE = -1, MAX_DEVICES = 4096 };

/* Event numbers are 32-bit, with room for the moments before and after the trace. */
#define MAX_EVENTS (INT32_MAX - 4)
/* No single size is larger, so each is exact as a double too. */
#define MAX_SIZE ((int64_t)1 << 53)
/* No time is further from zero, so differences cannot overflow. */
#define MAX_TIME_US ((int64_t)1 << 61)

/* A block that is in use when the recording ends. */
typedef struct {
    uint64_t address;
    int64_t size;
    int64_t requested;
    StackId stack;
    ContextId context;
    bool pending; /* freed, but still in use by another stream */
} Block;

typedef struct {
    uint64_t address;
    int64_t size;
    int64_t stream;
    PoolId pool;
    bool small;
    bool expandable;
} Segment;

static inline uint64_t segment_end(const Segment *segment) {
    return segment->address + (uint64_t)segment->size;
}

/* The totals that the allocator itself logged just after an event. Either may be UNKNOWN. */
typedef struct {
    int64_t allocated;
    int64_t reserved;
} LoggedTotals;

/* `snapviz record` saw a tensor in the block at an address, just after an event. */
typedef struct {
    uint64_t address;
    int32_t event;  /* -1 for the start of the trace */
    uint32_t label; /* a position among the device's labels */
    bool is_stale;  /* it was earlier than that, so the block may have been replaced since */
} Sighting;

/* What PyTorch told `snapviz record` of one device. The counts cover the life of the process, and
 * not only the trace. Any may be UNKNOWN. */
typedef struct {
    const char *name; /* may be NULL */
    int64_t total_memory;
    int64_t peak_allocated;
    int64_t peak_reserved;
    int64_t ooms;
    int64_t
        outside; /* in use by others than PyTorch's allocator: at the last OOM, else at the end */
} DeviceFacts;

typedef struct {
    int number;
    Trace events;
    VEC(Segment) segments; /* at the end */
    VEC(Block) blocks;     /* at the end */
    VEC(Sighting) sightings;
    VEC(TensorLabel) labels;
    bool has_facts;
    DeviceFacts facts;
    /* Profiler exports describe the start instead of the end. */
    EventVec preexisting;
    VEC(LoggedTotals) logged; /* empty, or one for each event */
    bool blocks_do_not_tile;
    bool has_times; /* on every event, and they advance */
} Device;

/* One half of a named range of time. */
typedef struct {
    int64_t time_us;
    StringId name;
    int device;
    bool is_start;
} Annotation;

enum { ANY_DEVICE = -2 };

typedef enum {
    SETTING_TEXT,
    SETTING_JSON, /* a number, boolean or container, spelled as JSON */
} SettingKind;

typedef struct {
    const char *name;
    const char *value;
    SettingKind kind;
} Setting;

typedef VEC(Setting) SettingVec;

enum { ROUNDUP_INTERVALS = 16 };

/* The settings that decide the size of a block. */
typedef struct {
    int64_t max_split_size;                       /* 0 for no limit */
    int64_t roundup_divisions[ROUNDUP_INTERVALS]; /* for sizes from 2^i MiB; 0 when off */
    bool expandable_segments;
    const char *conf; /* the last PYTORCH_CUDA_ALLOC_CONF string; may be NULL */
} AllocatorRules;

typedef enum {
    ORIGIN_ALLOCATOR,        /* a snapshot of the caching allocator */
    ORIGIN_PROFILE_SNAPSHOT, /* the same layout, made from a profile: tensors, no real segments */
    ORIGIN_PROFILE_TIMELINE, /* export_memory_timeline: amounts by category, no addresses */
    ORIGIN_CHROME_TRACE,
} Origin;

/* What a recording can tell. Code outside the loader asks these, and never the origin. */
typedef struct {
    bool allocator;     /* real segments, rounding, streams and pools, so it can be replayed */
    bool final_blocks;  /* it describes the end, and logs blocks rather than amounts */
    bool sites;         /* single allocations, which may have stacks */
    bool calling_lines; /* a Python frame gives the line of the call, and not of the `def` */
    bool categories;    /* recorded, so they need no inferring */
    bool ooms;
} Abilities;

/* Why the recorder wrote a snapshot, and so where its history stops. */
typedef enum {
    WRITTEN_FOR_UNKNOWN_REASON,
    WRITTEN_AT_EXIT,         /* the process was ending, or replacing itself by exec */
    WRITTEN_AT_OOM,          /* before the program could catch it */
    WRITTEN_AFTER_OOM,       /* some seconds after one, with the process still running */
    WRITTEN_ON_SIGNAL,       /* such as SIGTERM; `ending` says whether the process died of it */
    WRITTEN_ON_REQUEST,      /* the process ran on */
    WRITTEN_AFTER_STEPS,     /* the window that the user chose with --steps was over */
    WRITTEN_WHEN_TURNED_OFF, /* the program turned its own recording off, and ran on */
} SnapshotReason;

/* How the process ended. Where that is known, the counts in DeviceFacts reach to its end, even if
 * the history stopped before. */
typedef enum {
    ENDED_UNKNOWN,       /* it was still running, or the file is from release 1.0 */
    ENDED_BY_COMPLETION, /* no exception escaped, and no failure was seen to be passed to exit() */
    ENDED_BY_STATUS,     /* it called exit() with a failure, outside any exception handler */
    ENDED_BY_EXCEPTION,  /* one escaped, or its handler called exit() with a failure */
    ENDED_BY_SIGNAL,
    ENDED_BY_EXEC,
} ProcessEnd;

/* All zero unless `snapviz record` wrote the file. */
typedef struct {
    const char *torch_version;
    int64_t max_entries; /* if not 0, recording began before the first allocation */
    SnapshotReason reason;
    ProcessEnd ending;
    const char *ended_by; /* "OutOfMemoryError" or "SIGTERM", say; may be NULL */
    /* Those of PYTORCH_{CUDA_,HIP_,NPU_,}ALLOC_CONF that were set when CUDA started, in that order,
     * which is also the order in which PyTorch prefers them. */
    SettingVec variables;
    bool knows_variables; /* so that an empty list means that none was set */
    bool went_on;         /* the program is known to have allocated after the file's last event */
} RecorderFacts;

typedef struct {
    Arena *arena;
    Origin origin;
    Abilities tells;
    const char
        *path; /* of its file, and where that holds several its place there: "all.pickle[3]" */
    const char *format; /* how the file was written, for example "pickle" */
    Symbols symbols;
    VEC(Device) devices; /* by ascending number; only those with memory or events */
    VEC(Annotation) annotations;
    SettingVec settings;
    AllocatorRules rules;
    RecorderFacts recorder;
    ProgramFacts facts;
} Snapshot;

Snapshot *snapshot_new(Arena *arena);
/* Adds the device if it is new, which moves the others. */
Device *snapshot_device(Snapshot *snapshot, int64_t number);

/* "device 0", or "the host" for HOST_DEVICE. */
const char *device_name(Arena *arena, int number);

#endif
