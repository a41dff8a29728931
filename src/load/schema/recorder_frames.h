/* Takes the recorder's doing out of a stack, so that it has the frames of a plain snapshot. */
#ifndef SNAPVIZ_LOAD_SCHEMA_RECORDER_FRAMES_H
#define SNAPVIZ_LOAD_SCHEMA_RECORDER_FRAMES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    bool is_recorders;  /* it is a hook of the recorder's, and is left out */
    uint32_t marker;    /* of the module whose call it is, or 0 */
    size_t name_length; /* of its function's name without the marker */
} FrameMark;

FrameMark recorder_frame_mark(const char *file, const char *function);

#endif
