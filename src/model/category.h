/* What memory is for: the PyTorch profiler's categories, in the order of its exports, and then
 * those that have a cure of their own. */
#ifndef SNAPVIZ_MODEL_CATEGORY_H
#define SNAPVIZ_MODEL_CATEGORY_H

typedef enum {
    CATEGORY_PARAMETER,
    CATEGORY_OPTIMIZER_STATE,
    CATEGORY_INPUT,
    CATEGORY_TEMPORARY,
    CATEGORY_ACTIVATION,
    CATEGORY_GRADIENT,
    CATEGORY_AUTOGRAD_DETAIL,
    CATEGORY_UNKNOWN,
    PROFILER_CATEGORIES,
    CATEGORY_AUTOCAST_COPY = PROFILER_CATEGORIES,
    CATEGORY_KV_CACHE,
    CATEGORY_WORKSPACE,
    CATEGORY_LEAK,
    CATEGORY_COUNT, /* the user's own categories are numbered from here */
} Category;

enum { MAX_USER_CATEGORIES = 32, MAX_CATEGORIES = CATEGORY_COUNT + MAX_USER_CATEGORIES };

/* The lower-case name used in files and JSON. */
const char *category_name(Category category);
/* "optimizer state" for "optimizer_state", "activations" for "activation". */
const char *category_phrase(const char *name);
/* In either letter case. CATEGORY_COUNT when there is no such category. */
Category category_named(const char *name);
/* The nearest of the profiler's eight. Takes the user's own categories too. */
Category profiler_category(Category category);

#endif
