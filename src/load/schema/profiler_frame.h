#ifndef SNAPVIZ_LOAD_SCHEMA_PROFILER_FRAME_H
#define SNAPVIZ_LOAD_SCHEMA_PROFILER_FRAME_H

#include "model/symbols.h"

/* Takes apart the profiler's one-string frames: "train.py(9): step" becomes a Python frame, and
 * "<built-in method relu of type object at 0x7f00>" the operator "aten::relu". */
Frame profiler_frame(Symbols *symbols, const char *text);

#endif
