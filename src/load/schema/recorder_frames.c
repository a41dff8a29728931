#include "load/schema/recorder_frames.h"

#include "model/symbols.h"

#include <stdlib.h>
#include <string.h>

/* The recorder's calls.py names a marker "_wrapped_call_impl (module 17, Net.blocks.0)". */
static const char mark[] = " (module ";

FrameMark recorder_frame_mark(const char *file, const char *function) {
    FrameMark result = {strstr(file, "/_snapviz_recorder/") != NULL, 0, strlen(function)};
    const char *found = strstr(function, mark);
    if (found) {
        char *end = NULL;
        long marker = strtol(found + strlen(mark), &end, 10);
        if (*end == ',' && marker > 0 && marker <= LAST_MARKER) {
            result.marker = (uint32_t)marker;
            result.name_length = (size_t)(found - function);
        }
    }
    return result;
}
