/* Whether a summary's peak is the run's true peak, or only a lower bound of it. */
#ifndef SNAPVIZ_COMPARE_COVERAGE_H
#define SNAPVIZ_COMPARE_COVERAGE_H

#include "model/summary.h"

/* Why the true peak may be higher. Where several apply, the first is given. */
typedef enum {
    SHORTFALL_NONE,
    SHORTFALL_HOST_ONLY, /* a profile that logged no GPU memory */
    SHORTFALL_NO_HISTORY,
    SHORTFALL_ONE_EVENT, /* which is what recording without history leaves */
    SHORTFALL_WINDOW,
    SHORTFALL_CRASH,
    SHORTFALL_UNDERCOUNT,
    SHORTFALL_PEAK_LOST, /* from the history, though PyTorch counted it; see process_peak() */
} Shortfall;

/* What a question is about. A summary does not fall short by leaving out what was not asked. */
typedef struct {
    bool is_window; /* the events that --from and --to select */
    bool is_host;
} Scope;

/* For a question about whatever the summary holds. */
#define AS_SUMMARISED ((Scope){.is_window = true, .is_host = true})

Shortfall shortfall_of(const DeviceSummary *device, Scope scope);
/* Whether --from or --to is known to have left events out. */
bool is_window(const DeviceSummary *device);
/* The allocated or reserved peak; or PyTorch's own count of it, if that was saved and is higher. */
int64_t process_peak(const DeviceSummary *device, Measure measure);
/* How many more OOMs PyTorch counted than the history shows. */
int64_t lost_ooms(const DeviceSummary *device);
/* The OOMs that count against a run: all but the workspace probes that it survived. */
OomVec ooms_that_count(Arena *arena, const DeviceSummary *device);

#endif
