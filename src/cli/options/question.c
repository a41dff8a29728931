#include "cli/options/question.h"

#include "base/text.h"
#include "cli/terminal/suggest.h"

static _Noreturn void fail_change(Arena *arena, const char *name) {
    const char *names = arena_printf(arena, "%s|expandable_segments", change_names(arena));
    const char *suggestion = suggest(arena, names, name);
    fail(STATUS_USAGE, "--change takes %s, not '%s'%s", names, name,
         suggestion ? arena_printf(arena, "; did you mean %s?", suggestion) : "");
}

Question question_new(Arena *arena, const Arguments *arguments, int64_t capacity) {
    Question question = {argument(arguments, OPTION_CONF), .capacity = capacity};
    if (question.conf) {
        settings_parse(arena, question.conf);
    }
    unsigned given = 0;
    const TextVec *names = &arguments->values[OPTION_CHANGE];
    for (size_t i = 0; i < names->count; i++) {
        Change change;
        if (text_equal(names->items[i], "expandable_segments")) {
            question.expands = true;
        } else if (!change_named(names->items[i], &change)) {
            fail_change(arena, names->items[i]);
        } else if (given & 1U << change.kind) {
            fail(STATUS_USAGE, "--change %s repeats an earlier one", names->items[i]);
        } else {
            given |= 1U << change.kind;
            VEC_PUSH(arena, &question.changes, change);
        }
    }
    return question;
}
