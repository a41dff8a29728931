/* Commands that a page offers, quoted for a POSIX shell. */
#ifndef SNAPVIZ_RENDER_TEXT_COMMAND_H
#define SNAPVIZ_RENDER_TEXT_COMMAND_H

#include "view/options.h"

/* Makes a page of one device with the user's options. It has no -o, --from or --to. */
const char *device_command(Arena *arena, const ViewOptions *options, const char *path, int device);
/* What the name of such a page should start with. */
const char *page_stem(Arena *arena, const char *path);

#endif
