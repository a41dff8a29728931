#include "cli/options/arguments.h"

#include "base/error.h"
#include "base/text.h"
#include "cli/terminal/suggest.h"

#include <string.h>
#include <unistd.h>

typedef struct {
    Arena *arena;
    Arguments *arguments;
    char **next;
    char **end;
} Splitter;

static void take_option(Splitter *splitter, Option option, const char *attached) {
    const OptionSpec *spec = &option_specs[option];
    const char *value = attached ? attached : "";
    if (spec->value && !attached) {
        if (splitter->next == splitter->end) {
            fail(STATUS_USAGE, "--%s needs a value: --%s %s", spec->name, spec->name, spec->value);
        }
        value = *splitter->next++;
    } else if (!spec->value && attached) {
        fail(STATUS_USAGE, "--%s takes no value", spec->name);
    }
    VEC_PUSH(splitter->arena, &splitter->arguments->values[option], value);
}

static _Noreturn void fail_unknown_option(Arena *arena, const char *typed, const char *name) {
    const char *names = "";
    for (Option option = 0; option < OPTION_COUNT; option++) {
        names = arena_printf(arena, "%s|%s", names, option_specs[option].name);
    }
    const char *suggestion = suggest(arena, names, name);
    if (suggestion) {
        fail(STATUS_USAGE, "unknown option %s; did you mean --%s?", typed, suggestion);
    }
    fail(STATUS_USAGE, "unknown option %s; see snapviz --help", typed);
}

static void take_long_option(Splitter *splitter, const char *word) {
    const char *equals = strchr(word, '=');
    const char *name = arena_printf(splitter->arena, "%.*s", (int)strcspn(word + 2, "="), word + 2);
    for (Option option = 0; option < OPTION_COUNT; option++) {
        if (text_equal(name, option_specs[option].name)) {
            take_option(splitter, option, equals ? equals + 1 : NULL);
            return;
        }
    }
    fail_unknown_option(splitter->arena, word, name);
}

static void take_letters(Splitter *splitter, const char *word) {
    for (const char *letter = word + 1; *letter; letter++) {
        Option option = 0;
        while (option < OPTION_COUNT && option_specs[option].letter != *letter) {
            option++;
        }
        if (option == OPTION_COUNT) {
            fail_unknown_option(splitter->arena, word, word + 1);
        }
        if (option_specs[option].value) {
            take_option(splitter, option, letter[1] ? letter + 1 : NULL);
            return;
        }
        take_option(splitter, option, NULL);
    }
}

/* A first word that is no command is an input, unless it looks like a mistyped command. */
static void refuse_near_miss(Arena *arena, const char *word) {
    const char *names = "help";
    for (Command command = 0; command < COMMAND_COUNT; command++) {
        names = arena_printf(arena, "%s|%s|%s", names, command_specs[command].name,
                             command_specs[command].aliases);
    }
    const char *suggestion =
        strpbrk(word, "./") ? NULL : suggest(arena, names, lower_case(arena, word));
    if (suggestion && access(word, F_OK) != 0) {
        fail(STATUS_USAGE, "'%s' is no command or file; did you mean `snapviz %s`?", word,
             suggestion);
    }
}

static void take_word(Splitter *splitter, const char *word) {
    Arguments *arguments = splitter->arguments;
    if (arguments->command == COMMAND_RECORD) {
        fail(STATUS_USAGE, "put -- before the command to run: snapviz record -- %s ...", word);
    }
    if (arguments->command_word || arguments->operands.count > 0) {
        VEC_PUSH(splitter->arena, &arguments->operands, word);
        return;
    }
    if (text_equal(word, "help")) {
        take_option(splitter, OPTION_HELP, NULL);
        return;
    }
    for (Command command = 0; command < COMMAND_COUNT; command++) {
        const CommandSpec *spec = &command_specs[command];
        if (text_equal(word, spec->name) || list_position(spec->aliases, word) >= 0) {
            arguments->command = command;
            arguments->command_word = word;
            return;
        }
    }
    refuse_near_miss(splitter->arena, word);
    VEC_PUSH(splitter->arena, &arguments->operands, word);
}

Arguments *arguments_split(Arena *arena, int count, char **words) {
    Splitter splitter = {arena, NEW(arena, Arguments), words, words + count};
    bool options_ended = false;
    while (splitter.next < splitter.end) {
        const char *word = *splitter.next++;
        if (options_ended) {
            VEC_PUSH(arena, &splitter.arguments->operands, word);
        } else if (text_equal(word, "--")) {
            options_ended = true;
        } else if (starts_with(word, "--")) {
            take_long_option(&splitter, word);
        } else if (word[0] == '-' && word[1] != '\0') {
            take_letters(&splitter, word);
        } else {
            take_word(&splitter, word);
        }
    }
    return splitter.arguments;
}
