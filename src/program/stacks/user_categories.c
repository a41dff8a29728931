#include "program/stacks/user_categories.h"

#include "base/numbers.h"
#include "base/pattern.h"
#include "base/text.h"

#include <string.h>

const char *category_name_in(const UserCategories *categories, size_t category) {
    return category < CATEGORY_COUNT ? category_name((Category)category)
                                     : categories->names.items[category - CATEGORY_COUNT];
}

void user_categories_add(Arena *arena, UserCategories *categories, const char *definition) {
    const char *equals = strchr(definition, '=');
    if (!equals || equals == definition || equals[1] == '\0') {
        fail(STATUS_USAGE, "--category takes NAME=REGEX, such as kv_cache=cache_utils, not '%s'",
             definition);
    }
    if (categories->rules.count == MAX_USER_CATEGORIES) {
        fail(STATUS_USAGE, "--category can be given at most %d times", MAX_USER_CATEGORIES);
    }
    pattern_compile(arena, "--category", equals + 1);
    const char *name =
        lower_case(arena, arena_printf(arena, "%.*s", (int)(equals - definition), definition));
    size_t category = 0;
    size_t count = CATEGORY_COUNT + categories->names.count;
    while (category < count && !text_equal(name, category_name_in(categories, category))) {
        category++;
    }
    if (category == count) {
        VEC_PUSH(arena, &categories->names, name);
    }
    VEC_PUSH(arena, &categories->rules, (CategoryRule){equals + 1, (uint8_t)category});
}

/* The position of the first rule that matches each frame, or NO_USER_CATEGORY. */
static uint8_t *match_frames(Arena *arena, const UserCategories *categories,
                             const Symbols *symbols) {
    const regex_t *patterns[MAX_USER_CATEGORIES];
    for (size_t rule = 0; rule < categories->rules.count; rule++) {
        patterns[rule] =
            pattern_compile(arena, "--category", categories->rules.items[rule].pattern);
    }
    uint8_t *first_rule = NEW_ARRAY(arena, uint8_t, interner_count(&symbols->frames));
    for (FrameId id = 0; id < interner_count(&symbols->frames); id++) {
        const Frame *frame = frame_of(symbols, id);
        const char *function = string_of(symbols, frame->function);
        Arena *scratch = arena_new(arena);
        const char *text = arena_printf(scratch, "%s:%u:%s", string_of(symbols, frame->file),
                                        frame->line, function);
        first_rule[id] = NO_USER_CATEGORY;
        for (size_t rule = categories->rules.count; rule-- > 0;) {
            /* The function alone is tried too, so that ^name$ works. */
            if (regexec(patterns[rule], text, 0, NULL, 0) == 0 ||
                regexec(patterns[rule], function, 0, NULL, 0) == 0) {
                first_rule[id] = (uint8_t)rule;
            }
        }
        arena_free(scratch);
    }
    return first_rule;
}

uint8_t *user_categories_match(Arena *arena, const UserCategories *categories,
                               const Symbols *symbols) {
    size_t count = interner_count(&symbols->stacks);
    uint8_t *of_stack = memset(NEW_ARRAY(arena, uint8_t, count), NO_USER_CATEGORY, count);
    if (categories->rules.count == 0) {
        return of_stack;
    }
    Arena *scratch = arena_new(arena);
    const uint8_t *first_rule = match_frames(scratch, categories, symbols);
    for (StackId id = 0; id < count; id++) {
        Stack stack = stack_of(symbols, id);
        size_t rule = NO_USER_CATEGORY;
        for (size_t i = 0; i < stack.depth; i++) {
            rule = min_size(rule, first_rule[stack.frames[i]]);
        }
        if (rule != NO_USER_CATEGORY) {
            of_stack[id] = categories->rules.items[rule].category;
        }
    }
    arena_free(scratch);
    return of_stack;
}

TextVec user_categories_in_use(Arena *arena, const UserCategories *categories,
                               const uint8_t *of_stack, const Workload *workload) {
    bool is_used[NO_USER_CATEGORY + 1] = {false};
    for (size_t i = 0; i < workload->requests.count && categories->rules.count > 0; i++) {
        is_used[of_stack[workload->requests.items[i].stack]] = true;
    }
    TextVec names = {0};
    for (size_t category = 0; category < MAX_CATEGORIES; category++) {
        if (is_used[category]) {
            VEC_PUSH(arena, &names, category_name_in(categories, category));
        }
    }
    return names;
}

TextVec user_categories_unused(Arena *arena, const UserCategories *categories,
                               const InputSummary *summary) {
    TextVec names = {0};
    for (size_t rule = 0; rule < categories->rules.count; rule++) {
        const char *name = category_name_in(categories, categories->rules.items[rule].category);
        bool is_used = false;
        for (size_t i = 0; i < summary->devices.count; i++) {
            is_used |= texts_hold(&summary->devices.items[i].user_categories, name);
        }
        if (!is_used && !texts_hold(&names, name)) {
            VEC_PUSH(arena, &names, name);
        }
    }
    return names;
}
