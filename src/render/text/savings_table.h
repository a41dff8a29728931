/* What each change would make of the peak. */
#ifndef SNAPVIZ_RENDER_TEXT_SAVINGS_TABLE_H
#define SNAPVIZ_RENDER_TEXT_SAVINGS_TABLE_H

#include "model/summary.h"
#include "render/write/out.h"

#define ALL_FREE_CHANGES "all the free ones"

const char *savings_title(const DeviceSummary *device);
void savings_table(Out *out, const DeviceSummary *device);
/* The first `limit` of those that have not been `advised` already, and for the first `to_type` of
 * them the lines to type. */
void savings_list(Out *out, const DeviceSummary *device, const TextVec *advised, size_t limit,
                  size_t to_type);

#endif
