/* Chooses the rows that tell most about a model's tree, when there is room for only a few. */
#ifndef SNAPVIZ_VIEW_MODULE_ROWS_H
#define SNAPVIZ_VIEW_MODULE_ROWS_H

#include "model/summary.h"

/* The columns of the model's table. Every category counts in one of them. */
typedef enum {
    SHARE_WEIGHTS,
    SHARE_GRADIENTS,
    SHARE_STATE,
    SHARE_ACTIVATIONS,
    SHARE_OTHER,
    SHARE_COUNT,
} ModuleShare;

ModuleShare share_of_category(Category category);
/* The class of a list says nothing, and its members are as good as its parent's own. */
bool is_list_class(const char *name);

typedef struct {
    const ModuleTotal *module; /* NULL for a remainder */
    const char *name;          /* below that of the row that it lies within */
    size_t depth;
    bool is_last; /* of the rows within the same one */
    /* These include the modules within it. */
    int64_t bytes;
    int64_t shares[SHARE_COUNT];
} ModuleRow;

typedef VEC(ModuleRow) ModuleRowVec;

/* At most `limit` rows, each followed by those within it, the larger first. The rows of depth 0 add
 * up to the whole, and those within a row to that one. Empty if no module holds anything. */
ModuleRowVec module_rows(Arena *arena, const ModuleTotalVec *modules, size_t limit);

#endif
