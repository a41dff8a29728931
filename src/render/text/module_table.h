/* The model as a tree: what each module holds, together with the modules within it. */
#ifndef SNAPVIZ_RENDER_TEXT_MODULE_TABLE_H
#define SNAPVIZ_RENDER_TEXT_MODULE_TABLE_H

#include "model/summary.h"
#include "render/write/out.h"

/* Shows the modules that hold most, in at most `limit` rows below the titles. The outermost rows
 * add up to the whole, and `limit` must be 2 or more. Writes nothing if no module holds memory. */
void modules_table(Out *out, const ModuleTotalVec *modules, size_t limit);
/* A longer table for one who asked for it, or else a note on why there is none. */
void modules_table_alone(Out *out, const ModuleTotalVec *modules);

#endif
