/* A request that failed, drawn to scale beside the largest free block and the blocks around that.
 */
#ifndef SNAPVIZ_RENDER_PICTURE_FAILED_REQUEST_H
#define SNAPVIZ_RENDER_PICTURE_FAILED_REQUEST_H

#include "render/picture/shapes.h"
#include "workload/layout.h"

/* Free bytes in a row. */
typedef struct {
    const LaidSegment *segment; /* NULL if nothing is free */
    int64_t offset;             /* within it */
    int64_t size;
} FreeBlock;

FreeBlock largest_free_block(const Run *run, const Layout *layout);

typedef struct {
    const DeviceStudy *device;
    const Bands *bands;
    const Oom *oom;
    FreeBlock hole;
} OomScene;

/* Returns where it ends. */
double draw_failed_request(Shapes *shapes, const OomScene *failed, double top);
/* The frame that marks the largest free block. */
void draw_hole_frame(Shapes *shapes, Box box);

#endif
