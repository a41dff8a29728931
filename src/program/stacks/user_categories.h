/* The categories that --category NAME=REGEX adds. */
#ifndef SNAPVIZ_PROGRAM_STACKS_USER_CATEGORIES_H
#define SNAPVIZ_PROGRAM_STACKS_USER_CATEGORIES_H

#include "model/summary.h"
#include "workload/workload.h"

typedef struct {
    const char *pattern; /* a POSIX extended regular expression */
    uint8_t category;
} CategoryRule;

typedef struct {
    VEC(CategoryRule) rules; /* the first that matches wins */
    TextVec names;           /* of the categories from CATEGORY_COUNT up */
} UserCategories;

enum { NO_USER_CATEGORY = UINT8_MAX };

/* Fails with STATUS_USAGE unless `definition` is a valid NAME=REGEX. */
void user_categories_add(Arena *arena, UserCategories *categories, const char *definition);
/* The name of any category, built in or not. */
const char *category_name_in(const UserCategories *categories, size_t category);
/* The category of each stack, or NO_USER_CATEGORY. */
uint8_t *user_categories_match(Arena *arena, const UserCategories *categories,
                               const Symbols *symbols);
/* The names of the categories that the rules put any of a workload's requests into. */
TextVec user_categories_in_use(Arena *arena, const UserCategories *categories,
                               const uint8_t *of_stack, const Workload *workload);
/* The names that the rules define, but that no device of the summary uses. */
TextVec user_categories_unused(Arena *arena, const UserCategories *categories,
                               const InputSummary *summary);

#endif
