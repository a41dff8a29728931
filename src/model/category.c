#include "model/category.h"

#include <strings.h>

const char *category_name(Category category) {
    static const char *const names[CATEGORY_COUNT] = {
        "parameter",  "optimizer_state", "input",           "temporary",
        "activation", "gradient",        "autograd_detail", "unknown",
    };
    return names[category];
}

Category category_named(const char *name) {
    Category category = 0;
    while (category < CATEGORY_COUNT && strcasecmp(name, category_name(category)) != 0) {
        category++;
    }
    return category;
}
