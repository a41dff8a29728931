/* The syntax of PYTORCH_CUDA_ALLOC_CONF: `key:value,...`, where a value may be such a list in
 * brackets. */
#ifndef SNAPVIZ_ALLOCATOR_CONF_ITEMS_H
#define SNAPVIZ_ALLOCATOR_CONF_ITEMS_H

#include "base/vec.h"

typedef struct {
    const char *key;
    const char *value; /* NULL if there is no colon */
} ConfItem;

typedef VEC(ConfItem) ConfItemVec;

/* Drops white space, as PyTorch does. */
ConfItemVec conf_items(Arena *arena, const char *conf);

#endif
