/* What a recording covers: whether its peak is the run's true peak, or only a lower bound of it.
 * It is worked out once, kept in the summary, and read by every command. */
#ifndef SNAPVIZ_MODEL_COVERAGE_H
#define SNAPVIZ_MODEL_COVERAGE_H

#include "model/summary.h"

/* Needs the summary's figures, facts, history and OOMs. `recorder` is all zero where nothing is
 * known of the process. */
Coverage coverage_of(const DeviceSummary *device, const RecorderFacts *recorder);

/* An OOM that ends the process on one device cuts the run short on the others too. */
void coverage_share_crash(InputSummary *input);

/* A lower bound can fail a limit or a capacity, and never passes or fits one. */
bool peak_is_lower_bound(const DeviceSummary *device);
/* The allocated or reserved peak; or PyTorch's own count of it, if that was saved and is higher. */
int64_t process_peak(const DeviceSummary *device, Measure measure);
/* Whether --from or --to is known to have left events out. */
bool is_window(const DeviceSummary *device);
/* Whether an exception of PyTorch's for an OOM is known to have ended the process. */
bool ended_by_oom(const RecorderFacts *recorder);
/* The OOMs that count against a run: all but the workspace probes that it survived. */
OomVec ooms_that_count(Arena *arena, const DeviceSummary *device);

#endif
