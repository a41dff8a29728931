#include "model/category.h"

#include <strings.h>

const char *category_name(Category category) {
    static const char *const names[CATEGORY_COUNT] = {
        "parameter",     "optimizer_state", "input",           "temporary",
        "activation",    "gradient",        "autograd_detail", "unknown",
        "autocast_copy", "kv_cache",        "workspace",       "leak",
    };
    return names[category];
}

Category profiler_category(Category category) {
    if (category == CATEGORY_AUTOCAST_COPY || category == CATEGORY_KV_CACHE) {
        return CATEGORY_ACTIVATION;
    }
    return category < PROFILER_CATEGORIES ? category : CATEGORY_UNKNOWN;
}

Category category_named(const char *name) {
    Category category = 0;
    while (category < CATEGORY_COUNT && strcasecmp(name, category_name(category)) != 0) {
        category++;
    }
    return category;
}

const char *category_phrase(const char *name) {
    static const char *const phrases[CATEGORY_COUNT] = {
        "parameters",
        "optimizer state",
        "inputs",
        "temporaries",
        "activations",
        "gradients",
        "backward-pass temporaries",
        "unknown",
        "autocast's weight copies",
        "key-value cache",
        "library workspaces",
        "leaked memory",
    };
    Category category = category_named(name);
    return category < CATEGORY_COUNT ? phrases[category] : name;
}
