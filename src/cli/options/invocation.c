#include "cli/options/invocation.h"

#include "base/parallel.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/files/inputs.h"
#include "cli/options/question.h"
#include "cli/terminal/suggest.h"

#include <string.h>
#include <unistd.h>

/* Each job holds a whole file, so more by default could run a shared node out of memory. */
enum { MOST_DEFAULT_JOBS = 8 };
/* Few enough to be written in the 30 s between the SIGTERM and the SIGKILL of Slurm or torchrun. */
enum { DEFAULT_MAX_ENTRIES = 500000 };

typedef struct {
    Arena *arena;
    const Arguments *arguments;
    Invocation *invocation;
} Parser;

static _Noreturn void fail_value(const Parser *parser, Option option, const char *wanted) {
    const char *value = argument(parser->arguments, option);
    const char *choices = option_choices(parser->invocation->command, option);
    const char *suggestion = choices ? suggest(parser->arena, choices, value) : NULL;
    fail(STATUS_USAGE, "--%s takes %s, not '%s'%s", option_specs[option].name, wanted, value,
         suggestion ? arena_printf(parser->arena, "; did you mean %s?", suggestion) : "");
}

/* The position of the value among all of the option's choices, which is also its enum value. */
static int choice(const Parser *parser, Option option, int absent) {
    const char *value = argument(parser->arguments, option);
    const char *allowed = option_choices(parser->invocation->command, option);
    if (value && list_position(allowed, value) < 0) {
        fail_value(parser, option, allowed);
    }
    return value ? list_position(option_specs[option].choices, value) : absent;
}

static int64_t integer(const Parser *parser, Option option, int64_t lowest, int64_t absent) {
    const char *value = argument(parser->arguments, option);
    int64_t number = absent;
    if (value && (!parse_integer(value, &number) || number < lowest)) {
        fail_value(parser, option,
                   arena_printf(parser->arena, "a whole number from %d up", (int)lowest));
    }
    return number;
}

static int64_t size(const Parser *parser, Option option, int64_t absent) {
    const char *value = argument(parser->arguments, option);
    int64_t bytes = absent;
    if (value && !parse_size(value, &bytes)) {
        fail_value(parser, option,
                   option == OPTION_MAX_GROWTH ? "a share such as 5% or a size such as 512MiB"
                                               : "a size such as 40GiB, 40GB or 1048576");
    }
    return bytes;
}

static bool flag(const Parser *parser, Option option) {
    return argument(parser->arguments, option) != NULL;
}

static void check_shape(const Arguments *arguments) {
    const CommandSpec *spec = &command_specs[arguments->command];
    for (Option option = 0; option < OPTION_COUNT; option++) {
        if (argument(arguments, option) && !command_takes(arguments->command, option)) {
            fail(STATUS_USAGE, "--%s does not apply to `%s`; see snapviz %s --help",
                 option_specs[option].name, spec->name, spec->name);
        }
    }
    if (arguments->command == COMMAND_RECORD) {
        return;
    }
    size_t count = arguments->operands.count;
    if (count == 0 || (spec->operand_count != ANY_NUMBER && count != (size_t)spec->operand_count)) {
        fail(STATUS_USAGE, "`%s` takes %s but got %s; see snapviz %s --help", spec->name,
             spec->operands, counted((int64_t)count, "file").text, spec->name);
    }
    const char *baseline = argument(arguments, OPTION_BASELINE);
    size_t pipes = baseline && text_equal(baseline, "-");
    for (size_t i = 0; i < count; i++) {
        pipes += text_equal(arguments->operands.items[i], "-");
    }
    if (pipes > 1) {
        fail(STATUS_USAGE, "standard input (-) can be read only once");
    }
}

static At read_moment(const Parser *parser) {
    const Arguments *arguments = parser->arguments;
    const char *value = argument(arguments, OPTION_AT);
    if (!value) {
        bool is_memory_alias =
            arguments->command_word && text_equal(arguments->command_word, "memory");
        bool is_comparison = arguments->command == COMMAND_COMPARE;
        return (At){.kind = is_memory_alias ? AT_END : is_comparison ? AT_PEAK : AT_DEFAULT};
    }
    At at = {.kind = AT_EVENT};
    int position = list_position(option_specs[OPTION_AT].choices, value);
    if (position >= 0) {
        at.kind = (AtKind)(AT_PEAK + position);
    } else if (!parse_integer(value, &at.event) || at.event < START) {
        fail_value(parser, OPTION_AT, "peak, start, end, oom or an event number");
    }
    return at;
}

/* The options that still suit a page of another range, as words. */
static TextVec options_to_pass_on(const Parser *parser) {
    static const Option options[] = {OPTION_GROUP_BY,  OPTION_FRAMES, OPTION_CATEGORY,
                                     OPTION_IMAGE,     OPTION_TITLE,  OPTION_FRAGMENT,
                                     OPTION_MAX_INPUT, OPTION_SOURCE};
    TextVec words = {0};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        const OptionSpec *spec = &option_specs[options[i]];
        const TextVec *values = &parser->arguments->values[options[i]];
        for (size_t j = 0; j < values->count; j++) {
            VEC_PUSH(parser->arena, &words, arena_printf(parser->arena, "--%s", spec->name));
            if (spec->value) {
                VEC_PUSH(parser->arena, &words, values->items[j]);
            }
        }
    }
    return words;
}

static void read_view(const Parser *parser) {
    Command command = parser->invocation->command;
    parser->invocation->view = (ViewOptions){
        .view = command <= COMMAND_FLAMEGRAPH ? (View)command : VIEW_REPORT,
        .title = argument(parser->arguments, OPTION_TITLE),
        .at = read_moment(parser),
        .group_by = (Grouping)choice(parser, OPTION_GROUP_BY, GROUP_BY_DEFAULT),
        .frames = (FramesMode)choice(parser, OPTION_FRAMES, FRAMES_USER),
        .image = (ImageKind)choice(parser, OPTION_IMAGE, IMAGE_AUTO),
        .plots_segments = flag(parser, OPTION_SEGMENTS),
        .plots_never_freed = flag(parser, OPTION_FILTER_FREED),
        .is_static = flag(parser, OPTION_STATIC),
        .jobs = parser->invocation->jobs,
        .is_fragment = flag(parser, OPTION_FRAGMENT),
        .passed_on = options_to_pass_on(parser),
    };
}

static void read_study(const Parser *parser) {
    StudyOptions *study = &parser->invocation->study;
    study->device =
        (int)min_i64(integer(parser, OPTION_DEVICE, HOST_DEVICE, ANY_DEVICE), INT32_MAX);
    Command command = parser->invocation->command;
    study->figures_only = command == COMMAND_CHECK || command == COMMAND_COMPARE ||
                          command == COMMAND_EVENTS || command == COMMAND_EXPORT;
    study->jobs = parser->invocation->jobs;
    study->range.from = integer(parser, OPTION_FROM, START, 0);
    study->range.to = integer(parser, OPTION_TO, START, INT64_MAX);
    if (study->range.to < study->range.from) {
        fail(STATUS_USAGE, "--from must not be after --to");
    }
    const TextVec *definitions = &parser->arguments->values[OPTION_CATEGORY];
    for (size_t i = 0; i < definitions->count; i++) {
        user_categories_add(parser->arena, &study->categories, definitions->items[i]);
    }
}

static void read_rules(const Parser *parser) {
    Invocation *invocation = parser->invocation;
    const char *growth = argument(parser->arguments, OPTION_MAX_GROWTH);
    invocation->baseline = argument(parser->arguments, OPTION_BASELINE);
    if (!growth != !invocation->baseline) {
        fail(STATUS_USAGE, "--baseline FILE and --max-growth LIMIT go together");
    }
    invocation->rules = (GateRules){
        .max_peak = size(parser, OPTION_MAX_PEAK, UNKNOWN),
        .max_reserved = size(parser, OPTION_MAX_RESERVED, UNKNOWN),
        .max_growth_bytes = UNKNOWN,
        .no_oom = flag(parser, OPTION_NO_OOM),
        .no_leak = flag(parser, OPTION_NO_LEAK),
        .is_strict = flag(parser, OPTION_STRICT),
        .scope = {.is_window = flag(parser, OPTION_FROM) || flag(parser, OPTION_TO),
                  .is_host = invocation->study.device == HOST_DEVICE},
    };
    const TextVec *allowed = &parser->arguments->values[OPTION_ALLOW_LEAK];
    for (size_t i = 0; i < allowed->count; i++) {
        gate_allow_leak(parser->arena, &invocation->rules, allowed->items[i]);
    }
    if (growth && !parse_percent(growth, &invocation->rules.max_growth_percent)) {
        invocation->rules.max_growth_bytes = size(parser, OPTION_MAX_GROWTH, UNKNOWN);
    }
}

/* The name of the format that a path's ending asks for, or NULL. */
static const char *format_by_ending(Arena *arena, Command command, const char *path) {
    static const char *const endings[][2] = {
        {".html", "html"},   {".htm", "html"},          {".svg", "svg"}, {".txt", "text"},
        {".md", "markdown"}, {".json", "json"},         {".csv", "csv"}, {".folded", "folded"},
        {".png", "png"},     {".markdown", "markdown"},
    };
    const char *lower = lower_case(arena, path);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (ends_with(lower, endings[i][0])) {
            return command == COMMAND_FLAMEGRAPH && text_equal(endings[i][1], "text")
                       ? "folded"
                       : endings[i][1];
        }
    }
    return NULL;
}

static Format read_format(const Parser *parser, const char *output) {
    const CommandSpec *spec = &command_specs[parser->invocation->command];
    if (flag(parser, OPTION_FORMAT)) {
        return (Format)choice(parser, OPTION_FORMAT, 0);
    }
    const char *name =
        output ? format_by_ending(parser->arena, parser->invocation->command, output) : NULL;
    if (name && list_position(spec->formats, name) < 0) {
        fail(STATUS_USAGE, "%s: `%s` writes %s, not %s", output, spec->name, spec->formats, name);
    }
    if (!name) {
        name = arena_printf(parser->arena, "%.*s", (int)strcspn(spec->formats, "|"), spec->formats);
    }
    return (Format)list_position(option_specs[OPTION_FORMAT].choices, name);
}

static const char *input_stem(Arena *arena, const TextVec *inputs) {
    const char *path = inputs->items[0];
    if (inputs->count > 1 || !is_regular_file(path)) {
        return "snapviz";
    }
    const char *slash = strrchr(path, '/');
    char *stem = arena_copy_text(arena, slash ? slash + 1 : path);
    if (ends_with(stem, ".gz") && strlen(stem) > 3) {
        stem[strlen(stem) - 3] = '\0';
    }
    char *dot = strrchr(stem, '.');
    if (dot && dot != stem) {
        *dot = '\0';
    }
    return stem;
}

static void read_output(const Parser *parser) {
    Invocation *invocation = parser->invocation;
    const char *output = argument(parser->arguments, OPTION_OUTPUT);
    if (output && !*output) {
        fail_value(parser, OPTION_OUTPUT, "a path");
    }
    bool is_json_name = output && (text_equal(output, "-") || ends_with(output, ".json") ||
                                   ends_with(output, ".json.gz"));
    bool is_profile = invocation->command == COMMAND_EXPORT &&
                      choice(parser, OPTION_FORMAT, FORMAT_JSON) == FORMAT_JSON;
    if (is_profile && !is_json_name) {
        fail(STATUS_USAGE,
             "`export` needs -o with a name that ends in .json, .json.gz or .raw.json.gz");
    }
    invocation->format = read_format(parser, output);
    invocation->output = output ? output : "-";
    if (!output && is_drawn(invocation->format)) {
        static const char *const endings[] = {
            [FORMAT_HTML] = "html", [FORMAT_SVG] = "svg", [FORMAT_PNG] = "png"};
        invocation->output =
            arena_printf(parser->arena, "%s.%s.%s", input_stem(parser->arena, &invocation->inputs),
                         command_specs[invocation->command].name, endings[invocation->format]);
    }
    invocation->opens = flag(parser, OPTION_OPEN);
    if (invocation->opens && text_equal(invocation->output, "-")) {
        fail(STATUS_USAGE, "--open needs a file to open, not standard output");
    }
}

static void read_closeup(const Parser *parser) {
    Invocation *invocation = parser->invocation;
    bool has_stacks = flag(parser, OPTION_FRAMES);
    bool is_wanted = has_stacks || flag(parser, OPTION_AT) || flag(parser, OPTION_GROUP_BY);
    const ViewOptions *view = &invocation->view;
    invocation->closeup = (CloseupOptions){is_wanted && invocation->command == COMMAND_SUMMARY,
                                           view->at, view->group_by, has_stacks, view->frames};
    if (invocation->closeup.is_wanted && has_stacks && invocation->format == FORMAT_JSON) {
        fail(STATUS_USAGE, "a JSON summary has no stacks; for those, use `flamegraph --format "
                           "folded` or `events --frames`");
    }
}

static void read_record(const Parser *parser) {
    Invocation *invocation = parser->invocation;
    if (invocation->inputs.count == 0) {
        fail(STATUS_USAGE, "`record` needs a command to run: snapviz record -- python train.py");
    }
    const char *folder = argument(parser->arguments, OPTION_OUTPUT);
    if (folder && (!*folder || text_equal(folder, "-"))) {
        fail_value(parser, OPTION_OUTPUT, "a folder");
    }
    invocation->output = folder ? folder : "snapviz-recording";
    invocation->record = (RecordOptions){
        .max_entries = integer(parser, OPTION_MAX_ENTRIES, 1, DEFAULT_MAX_ENTRIES),
        .steps = integer(parser, OPTION_STEPS, 1, 0),
        .python_stacks_only = choice(parser, OPTION_STACKS, 0) != 0,
        .then_exit = flag(parser, OPTION_THEN_EXIT),
    };
    if (invocation->record.then_exit && invocation->record.steps == 0) {
        fail(STATUS_USAGE, "--then-exit goes with --steps N");
    }
}

static int64_t default_jobs(void) {
#ifdef _SC_NPROCESSORS_ONLN
    return clamp_i64(sysconf(_SC_NPROCESSORS_ONLN), 1, MOST_DEFAULT_JOBS);
#else
    return 1;
#endif
}

Invocation *invocation_new(Arena *arena, const Arguments *arguments) {
    _Static_assert((int)COMMAND_FLAMEGRAPH == (int)VIEW_FLAMEGRAPH,
                   "the first commands are the views");
    check_shape(arguments);
    Invocation *invocation = NEW(arena, Invocation);
    Parser parser = {arena, arguments, invocation};
    invocation->command = arguments->command;
    invocation->inputs = arguments->operands;
    invocation->quiet = flag(&parser, OPTION_QUIET);
    if (invocation->command == COMMAND_RECORD) {
        read_record(&parser);
        return invocation;
    }
    invocation->jobs = (int)min_i64(integer(&parser, OPTION_JOBS, 1, default_jobs()), MAX_JOBS);
    invocation->load.max_input =
        flag(&parser, OPTION_MAX_INPUT) ? max_i64(size(&parser, OPTION_MAX_INPUT, 0), 1) : 0;
    read_view(&parser);
    read_study(&parser);
    read_rules(&parser);
    invocation->question = question_new(arena, arguments, size(&parser, OPTION_CAPACITY, UNKNOWN));
    invocation->sources = sources_open(arena, argument(arguments, OPTION_SOURCE));
    read_output(&parser);
    read_closeup(&parser);
    invocation->shows_stacks = flag(&parser, OPTION_FRAMES);
    return invocation;
}

Picture picture_file(const Invocation *invocation, Out *out) {
    PictureForm form = invocation->format == FORMAT_PNG ? PICTURE_PNG_FILE : PICTURE_SVG_FILE;
    return (Picture){out, invocation->view.image, form, {.title = invocation->view.title}};
}
