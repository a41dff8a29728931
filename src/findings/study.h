/* Everything that is worked out about a snapshot, once, for all outputs to share. */
#ifndef SNAPVIZ_FINDINGS_STUDY_H
#define SNAPVIZ_FINDINGS_STUDY_H

#include "findings/finding.h"
#include "program/tensors/categories.h"
#include "program/timeline/ranges.h"

/* The events to study, both included. */
typedef struct {
    int64_t from;
    int64_t to;
} EventRange;

#define ALL_EVENTS ((EventRange){0, INT64_MAX})

typedef struct {
    int device; /* or ANY_DEVICE for all */
    EventRange range;
    UserCategories categories;
    bool figures_only; /* no savings, remedies or findings */
    int jobs;
} StudyOptions;

#define DEFAULT_STUDY_OPTIONS ((StudyOptions){.device = ANY_DEVICE, .range = ALL_EVENTS, .jobs = 1})

typedef struct Study Study;

typedef struct {
    const Study *study;
    const Recording *recording;
    const Run *run; /* the recording's */
    Window window;  /* the moments under study */
    Moment peak_moment;
    const Program *program;
    const Growths *growths; /* of the whole recording */
    Account account;
    const uint8_t *categories; /* for each request: the account's, with the user's own */
    Ranges ranges;
    const Completion *completion; /* of a run that died; may be NULL */
    Floor floor;
    Savings savings; /* of the completed run, if there is one */
    IncidentVec incidents;
    FindingVec findings;
    const DeviceSummary *summary;
} DeviceStudy;

struct Study {
    const Snapshot *snapshot;
    const Attribution *attribution;
    Cues cues;
    UserCategories user_categories;
    const uint8_t *user_category_of_stack;
    VEC(DeviceStudy) devices; /* in the same order as the summary's */
    InputSummary summary;     /* without its sentences, until it is put into words */
    int jobs;
};

Study *study_new(Arena *arena, const Snapshot *snapshot, const char *path,
                 const StudyOptions *options);

/* Only this file writes summaries. The layers above it hand over what they work out from a study.
 */
typedef struct {
    Statement (*statement)(Arena *arena, const DeviceStudy *device, const Finding *finding);
    TextVec (*lines)(Arena *arena, const DeviceStudy *device, const Plan *plan);
    TextVec (*warnings)(Arena *arena, const Study *study);
} StudyWording;

typedef struct {
    Outline outline;
    const Closeup *closeup; /* may be NULL */
} DeviceViews;

PlanSummary summary_of_plan(Arena *arena, const Plan *plan, int64_t capacity);
void study_put_into_words(Arena *arena, Study *study, StudyWording wording);
/* A copy of the summary, with one of `views` for each device. */
InputSummary summary_with_views(Arena *arena, const Study *study, const DeviceViews *views);

/* The device that needs attention first, or NULL if there is none. */
const DeviceStudy *study_worst_device(const Study *study);

/* The run that advice is about: the completed one if there is one, else the recorded one. */
static inline const Account *whole_account(const DeviceStudy *device) {
    return device->completion ? &device->completion->account : &device->account;
}

static inline Window whole_window_of(const DeviceStudy *device) {
    return (Window){device->window.first, device->completion
                                              ? whole_account(device)->program->run->workload.end
                                              : device->window.last};
}

static inline Moment study_last_event(const DeviceStudy *device) {
    return event_of_moment(&device->run->workload, device->window.last);
}

/* A free goes under the site whose block it frees. */
SiteId event_site(const DeviceStudy *device, Moment event);

typedef enum {
    AT_DEFAULT,
    AT_PEAK,
    AT_START,
    AT_END,
    AT_OOM,
    AT_EVENT,
} AtKind;

typedef struct {
    AtKind kind;
    int64_t event;
} At;

/* AT_OOM is the last OOM, and AT_DEFAULT the one that the run died of, else the peak. Returns false
 * if the device has no such moment. */
bool study_moment(const DeviceStudy *device, At at, Moment *moment);
/* The worst device; but for AT_OOM the worst that has one, even if it survived it. */
const DeviceStudy *study_device_at(const Study *study, At at);
/* "the peak (event 5,701)", "the start", "event 12" and so on. */
const char *moment_name(Arena *arena, const DeviceStudy *device, Moment moment);
/* The same for a figure that has its peak elsewhere than the allocated bytes do. */
const char *moment_name_beside(Arena *arena, const DeviceStudy *device, Moment moment, Moment peak);

#endif
