/* Who keeps partly used segments from being given back. Each segment's free bytes are shared out
 * among the sites in it, in proportion to what they hold. Only segments that changed are looked at
 * again, since a run can retry thousands of failed requests. */
#ifndef SNAPVIZ_FINDINGS_PINS_H
#define SNAPVIZ_FINDINGS_PINS_H

#include "program/stacks/attribution.h"
#include "workload/holes.h"

typedef struct Pins Pins;

Pins *pins_new(Arena *arena, const Run *run, const Attribution *attribution, const HoleMap *map);
/* Call these as marks come and go. */
void pins_add_span(Pins *pins, uint32_t span);
void pins_remove_span(Pins *pins, uint32_t span);
void pins_touch(Pins *pins, uint64_t address);

/* The blocks that were looked at so far. */
int64_t pins_effort(const Pins *pins);
/* The sites that strand the most. The list is shared between calls that nothing separates. */
PinVec pins_worst(Arena *arena, Pins *pins);

#endif
