/* Whether a graph that no backward pass used was meant for one. Cutting such a graph would lose
 * gradients without any error. */
#ifndef SNAPVIZ_PROGRAM_TIMELINE_GRAPHS_H
#define SNAPVIZ_PROGRAM_TIMELINE_GRAPHS_H

#include "program/timeline/program.h"

/* Whether the recording ends before a call of the model had its backward pass, and anything shows
 * that one was to come. */
bool backward_was_to_come(const Program *program, const Visit *call);
/* The same for the call that made a block, or that was given it as an input. */
bool block_awaits_backward(const Program *program, const Request *request);
/* Whether the run was cut short while the graph of the last call at a place was still whole. */
bool graph_was_kept_to_the_end(const Program *program, const Visit *call);

#endif
