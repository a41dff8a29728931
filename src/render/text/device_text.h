/* One device's part of `summary`: the cause, what to do, the chart, who holds the memory, and what
 * else would help. */
#ifndef SNAPVIZ_RENDER_TEXT_DEVICE_TEXT_H
#define SNAPVIZ_RENDER_TEXT_DEVICE_TEXT_H

#include "compare/fleet.h"
#include "render/write/out.h"
#include "view/closeup.h"

/* The parts that can be made shorter. */
typedef enum {
    PART_FINDINGS,
    PART_FIRST_EVIDENCE, /* lines of it, under the first finding */
    PART_LATER_EVIDENCE, /* under each of the others */
    PART_CHART_ROWS,
    PART_CATEGORIES,
    PART_MODULES,
    PART_SITES,
    PART_HINTS,
    PART_SAVINGS,
    PART_SAVINGS_TO_TYPE, /* those that are followed by their lines */
    PART_COUNT,
} Part;

typedef struct {
    Out *out;
    const Member *member;
    const CloseupOptions *options;
    size_t limits[PART_COUNT];
} DeviceText;

void device_text_write(const DeviceText *text);

#endif
