/* The allocations that a page has no room for. It knows them only at its checkpoints, where those
 * that are alike and live at the same checkpoints cannot be told apart. So they go as one bundle.
 */
#ifndef SNAPVIZ_VIEW_BUNDLES_H
#define SNAPVIZ_VIEW_BUNDLES_H

#include "view/likeness.h"

/* Merged allocations that are alike, whether or not a checkpoint sees them. */
typedef struct {
    Likeness likeness;
    int64_t count;
} Family;

typedef struct {
    int64_t bytes;
    uint32_t count;
    uint32_t family;
    uint32_t first; /* the checkpoints at which it is live */
    uint32_t end;
} Bundle;

typedef struct {
    int64_t allocations;
    VEC(Family) families;
    VEC(Bundle) bundles;
    /* The limit has cost some allocations their stacks, or their place in a family or bundle. */
    bool is_partial;
} Merged;

/* A bundle's key has 16 bits for each of its ends. */
enum { MOST_CHECKPOINTS = UINT16_MAX };

/* Merges the window's allocations but those in `kept`, which is in order, into at most `limit`
 * bundles. `bands` has BAND_GROUPINGS items. */
Merged merge_allocations(Arena *arena, const DeviceStudy *device, const Bands *bands,
                         const Forecasts *forecasts, const IndexVec *kept,
                         const MomentVec *checkpoints, size_t limit);

#endif
