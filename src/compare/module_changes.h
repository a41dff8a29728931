/* What each part of the model holds on the two sides of a comparison. */
#ifndef SNAPVIZ_COMPARE_MODULE_CHANGES_H
#define SNAPVIZ_COMPARE_MODULE_CHANGES_H

#include "compare/comparison.h"

typedef struct {
    const FoldedModule *module; /* the after side's, if it has one of that name */
    int64_t before;
    int64_t after;
} ModuleChange;

typedef VEC(ModuleChange) ModuleChangeVec;

bool comparison_has_modules(const Comparison *comparison);
/* Parts pair by their folded names, and come largest change first. Each side's add up to what it
 * has allocated. Empty unless both sides name their modules. */
ModuleChangeVec module_changes(Arena *arena, const Comparison *comparison);

#endif
