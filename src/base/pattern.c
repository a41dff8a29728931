#include "base/pattern.h"

#include "base/error.h"

#include <stdbool.h>

typedef struct {
    regex_t regex;
    bool compiled;
} Pattern;

static void free_pattern(void *resource) {
    Pattern *pattern = resource;
    if (pattern->compiled) {
        regfree(&pattern->regex);
    }
}

const regex_t *pattern_compile(Arena *arena, const char *option, const char *text) {
    Pattern *pattern = arena_resource(arena, sizeof *pattern, free_pattern);
    int result = regcomp(&pattern->regex, text, REG_EXTENDED | REG_NOSUB);
    if (result != 0) {
        char reason[128];
        regerror(result, &pattern->regex, reason, sizeof reason);
        fail(STATUS_USAGE, "%s: '%s' is not a regular expression: %s", option, text, reason);
    }
    pattern->compiled = true;
    return &pattern->regex;
}
