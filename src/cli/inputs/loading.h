/* Loading for the commands that look at one device of a file. */
#ifndef SNAPVIZ_CLI_INPUTS_LOADING_H
#define SNAPVIZ_CLI_INPUTS_LOADING_H

#include "cli/files/inputs.h"
#include "cli/options/invocation.h"

/* Starts the progress bar too, which lasts as long as `arena`. */
LoadOptions load_options_for(Arena *arena, const Invocation *invocation, const InputFileVec *files);

/* Studies each of the invocation's inputs, side by side, and prints their warnings. Of several
 * snapshots in one file or folder it takes the worst, and says so. For `compare`, a study
 * may be a saved one. */
const Study **study_inputs(Arena *arena, const Invocation *invocation);

/* Fails with STATUS_USAGE if the study lacks the device or the events asked for. */
void check_study(Arena *arena, const Invocation *invocation, const Study *study);
/* The same for the events alone. */
void check_range(const Invocation *invocation, const Study *study);
/* The moment that --at names, or a failure that says why there is none. */
Moment require_moment(Arena *arena, const Invocation *invocation, const DeviceStudy *device);

void print_warnings(const Invocation *invocation, const InputSummary *summary);

#endif
