/* A build tool: writes the man page and the shell completions from the reference.
 *
 * Usage: snapviz-manual man|bash|zsh|fish OUTPUT */
#include "cli/options/reference.h"

#include <stdio.h>

/* Writes `text` with each `from` replaced by `to`. */
static void put_replacing(FILE *out, const char *text, char from, const char *to) {
    for (; *text; text++) {
        if (*text == from) {
            fputs(to, out);
        } else {
            fputc(*text, out);
        }
    }
}

static void put_roff(FILE *out, const char *text) {
    put_replacing(out, text, '-', "\\-");
}

static void put_names(FILE *out, Command command, const char *separator) {
    const CommandSpec *spec = &command_specs[command];
    fprintf(out, "%s%s", spec->name, *spec->aliases ? separator : "");
    put_replacing(out, spec->aliases, '|', separator);
}

static bool takes_path(Option option) {
    return option == OPTION_OUTPUT || option == OPTION_BASELINE || option == OPTION_SOURCE;
}

static void write_man_option(FILE *out, Option option) {
    const OptionSpec *spec = &option_specs[option];
    fputs(".TP\n", out);
    if (spec->letter) {
        fprintf(out, "\\fB\\-%c\\fR, ", spec->letter);
    }
    fputs("\\fB\\-\\-", out);
    put_roff(out, spec->name);
    fprintf(out, "\\fR \\fI%s\\fR\n", spec->value ? spec->value : "");
    put_roff(out, spec->help);
    fprintf(out, "%s%s.\n", spec->choices ? ": " : "", spec->choices ? spec->choices : "");
    if (spec->commands == option_specs[OPTION_HELP].commands) {
        return;
    }
    const char *separator = "For ";
    for (Command command = 0; command < COMMAND_COUNT; command++) {
        if (command_takes(command, option)) {
            fprintf(out, "%s%s", separator, command_specs[command].name);
            separator = ", ";
        }
    }
    fputs(".\n", out);
}

static void write_man(FILE *out) {
    fprintf(out, ".TH SNAPVIZ 1 \"\" \"snapviz %s\"\n.SH NAME\nsnapviz \\- %s\n", SNAPVIZ_VERSION,
            program_summary);
    fputs(".SH SYNOPSIS\n\\fBsnapviz\\fR [\\fICOMMAND\\fR] \\fIINPUT\\fR... [\\fIOPTIONS\\fR]\n"
          ".SH DESCRIPTION\nTurns a PyTorch allocator snapshot or profiler export into a "
          "self-contained page, a summary or a verdict.\nA FILE may be \\- for standard input.\n"
          "An INPUT may also be a saved summary, or a folder, which is searched recursively.\n"
          ".SH COMMANDS\n",
          out);
    for (Command command = 0; command < COMMAND_COUNT; command++) {
        fputs(".TP\n\\fB", out);
        put_names(out, command, ", ");
        fputs("\\fR \\fI", out);
        put_roff(out, command_specs[command].operands);
        fprintf(out, "\\fR\n%s.\nWrites %s.\n", command_specs[command].summary,
                command_specs[command].formats);
    }
    fputs(".SH OPTIONS\n", out);
    for (Option option = 0; option < OPTION_COUNT; option++) {
        write_man_option(out, option);
    }
    fprintf(out,
            ".SH EXIT STATUS\n%s.\n.SH ENVIRONMENT\n.TP\n.B NO_COLOR\nTurns colour off.\n.TP\n.B "
            "BROWSER\n"
            "The program that \\-\\-open starts.\n.SH EXAMPLES\n.nf\n",
            exit_statuses);
    for (Command command = 0; command < COMMAND_COUNT; command++) {
        put_roff(out, command_specs[command].examples[0]);
        fputc('\n', out);
    }
    fputs(".fi\n", out);
}

static void write_bash_command(FILE *out, Command command) {
    fprintf(out, "    %s)\n        options='", command_specs[command].name);
    for (Option option = 0; option < OPTION_COUNT; option++) {
        if (command_takes(command, option)) {
            fprintf(out, " --%s", option_specs[option].name);
        }
    }
    fputs("'\n        case $previous in\n", out);
    for (Option option = 0; option < OPTION_COUNT; option++) {
        if (command_takes(command, option) && option_choices(command, option)) {
            fprintf(out, "        --%s) choices='", option_specs[option].name);
            put_replacing(out, option_choices(command, option), '|', " ");
            fputs("' ;;\n", out);
        }
    }
    fputs("        esac\n        ;;\n", out);
}

static void write_bash(FILE *out) {
    fputs("# shellcheck shell=bash\n_snapviz() {\n"
          "    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}\n"
          "    local command='report' options='' choices=''\n    case ${COMP_WORDS[1]} in\n",
          out);
    for (Command command = 0; command < COMMAND_COUNT; command++) {
        fputs("    ", out);
        put_names(out, command, " | ");
        fprintf(out, ") command='%s' ;;\n", command_specs[command].name);
    }
    fputs("    esac\n    case $command in\n", out);
    for (Command command = 0; command < COMMAND_COUNT; command++) {
        write_bash_command(out, command);
    }
    fputs("    esac\n    if [[ $current == -* ]]; then\n        choices=$options\n"
          "    elif ((COMP_CWORD == 1)); then\n        choices='",
          out);
    for (Command command = 0; command < COMMAND_COUNT; command++) {
        fprintf(out, " %s", command_specs[command].name);
    }
    fputs("'\n    fi\n    mapfile -t COMPREPLY < <(compgen -W \"$choices\" -- \"$current\")\n}\n"
          "complete -o default -F _snapviz snapviz\n",
          out);
}

static void write_zsh_option(FILE *out, Command command, Option option) {
    const OptionSpec *spec = &option_specs[option];
    const char *choices = option_choices(command, option);
    fprintf(out, "        '%s--%s[", option == OPTION_CATEGORY ? "*" : "", spec->name);
    put_replacing(out, spec->help, '\'', "'\\''");
    fputc(']', out);
    if (spec->value) {
        fprintf(out, ":%s:%s", spec->value, choices ? "(" : takes_path(option) ? "_files" : " ");
        put_replacing(out, choices ? choices : "", '|', " ");
        fputs(choices ? ")" : "", out);
    }
    fputs("' \\\n", out);
}

static void write_zsh(FILE *out) {
    fputs("#compdef snapviz\nif ((CURRENT == 2)) && [[ $PREFIX != -* ]]; then\n    local -a "
          "subcommands=(\n",
          out);
    for (Command command = 0; command < COMMAND_COUNT; command++) {
        fprintf(out, "        \"%s:%s\"\n", command_specs[command].name,
                command_specs[command].summary);
    }
    fputs(
        "    )\n    _describe command subcommands\n    _files\n    return\nfi\ncase $words[2] in\n",
        out);
    /* Backwards, so that the default command comes last and takes everything else. */
    for (Command command = COMMAND_COUNT; command-- > 0;) {
        put_names(out, command, " | ");
        fputs(command == COMMAND_REPORT ? " | *)\n    _arguments \\\n" : ")\n    _arguments \\\n",
              out);
        for (Option option = 0; option < OPTION_COUNT; option++) {
            if (command_takes(command, option)) {
                write_zsh_option(out, command, option);
            }
        }
        fputs("        '*:file:_files'\n    ;;\n", out);
    }
    fputs("esac\n", out);
}

static void write_fish_option(FILE *out, Command command, Option option) {
    const OptionSpec *spec = &option_specs[option];
    fprintf(out, "complete -c snapviz -n '%s__fish_seen_subcommand_from ",
            command == COMMAND_REPORT ? "not " : "");
    for (Command other = 0; other < COMMAND_COUNT; other++) {
        if (command == COMMAND_REPORT ? other != command : other == command) {
            put_names(out, other, " ");
            fputc(' ', out);
        }
    }
    fprintf(out, "' -l %s -d \"%s\"", spec->name, spec->help);
    if (spec->letter) {
        fprintf(out, " -s %c", spec->letter);
    }
    if (spec->value) {
        const char *choices = option_choices(command, option);
        fputs(takes_path(option) ? " -r -a '" : " -x -a '", out);
        put_replacing(out, choices ? choices : "", '|', " ");
        fputc('\'', out);
    }
    fputc('\n', out);
}

static void write_fish(FILE *out) {
    for (Command command = 0; command < COMMAND_COUNT; command++) {
        fprintf(out, "complete -c snapviz -n __fish_use_subcommand -a %s -d \"%s\"\n",
                command_specs[command].name, command_specs[command].summary);
        for (Option option = 0; option < OPTION_COUNT; option++) {
            if (command_takes(command, option)) {
                write_fish_option(out, command, option);
            }
        }
    }
}

int main(int argc, char **argv) {
    static void (*const writers[])(FILE *) = {write_man, write_bash, write_zsh, write_fish};
    int kind = argc == 3 ? list_position("man|bash|zsh|fish", argv[1]) : -1;
    FILE *out = kind < 0 ? NULL : fopen(argv[2], "w");
    if (!out) {
        fputs("usage: snapviz-manual man|bash|zsh|fish OUTPUT\n", stderr);
        return 2;
    }
    writers[kind](out);
    return fclose(out) == 0 ? 0 : 1;
}
