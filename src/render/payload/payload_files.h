/* The paths of source files, as a page gives them. A page is passed around, so it keeps what
 * identifies a file, and not the folders above, which often name their owner. */
#ifndef SNAPVIZ_RENDER_PAYLOAD_PAYLOAD_FILES_H
#define SNAPVIZ_RENDER_PAYLOAD_PAYLOAD_FILES_H

#include "base/vec.h"

/* Cuts each path, in place, to start at its package, or else at the outermost folder that holds one
 * of the files itself. */
void cut_to_projects(Arena *arena, TextVec *paths);

#endif
