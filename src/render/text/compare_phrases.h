/* Pieces of sentences that the gate, the comparison and the which-rank finding share. */
#ifndef SNAPVIZ_RENDER_TEXT_COMPARE_PHRASES_H
#define SNAPVIZ_RENDER_TEXT_COMPARE_PHRASES_H

#include "model/coverage.h"

/* "events 100 to 300" */
const char *window_phrase(Arena *arena, const DeviceSummary *device);
/* "a.pickle, device 0: 595 events", or which of its events were studied. */
const char *device_title(Arena *arena, const InputSummary *input, const DeviceSummary *device);
/* Follows a subject: "has no history", "ran out of memory". */
const char *shortfall_phrase(Shortfall shortfall);
/* "a.py:1:f asked for 2 GiB (cause: a leak)" */
const char *request_phrase(Arena *arena, const Oom *oom);
/* "a.py:1:f (+2 GiB) and ...", or "" for no changes. */
const char *changes_phrase(Arena *arena, const SiteTotalVec *changes);

#endif
