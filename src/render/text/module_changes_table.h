/* The change by module, in a comparison. */
#ifndef SNAPVIZ_RENDER_TEXT_MODULE_CHANGES_TABLE_H
#define SNAPVIZ_RENDER_TEXT_MODULE_CHANGES_TABLE_H

#include "compare/comparison.h"
#include "render/write/out.h"

/* At most `limit` modules that changed, and the rest as a remainder. Writes nothing if none did. */
void changed_modules_table(Out *out, const Comparison *comparison, size_t limit);

#endif
