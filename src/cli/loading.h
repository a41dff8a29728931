/* Loading for the commands that look at one device of a file. */
#ifndef SNAPVIZ_CLI_LOADING_H
#define SNAPVIZ_CLI_LOADING_H

#include "cli/inputs.h"
#include "cli/request.h"

/* Starts the progress bar too, which lasts as long as `arena`. */
LoadOptions load_options_for(Arena *arena, const Request *request, const InputFileVec *files);

/* Studies each of the request's inputs, side by side, and prints their warnings. */
const Study **study_inputs(Arena *arena, const Request *request);

/* Fails with STATUS_USAGE if the study lacks the device or the events asked for. */
void check_study(Arena *arena, const Request *request, const Study *study);
/* The same for the events alone. */
void check_range(const Request *request, const Study *study);
/* The moment that --at names, or a failure that says why there is none. */
Moment require_moment(Arena *arena, const Request *request, const DeviceStudy *device);

void print_warnings(const Request *request, const InputSummary *summary);

#endif
