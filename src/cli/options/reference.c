#include "cli/options/reference.h"

#include <string.h>

#define FOR(command) (1U << COMMAND_##command)
#define FOR_PAGES (FOR(REPORT) | FOR(TIMELINE) | FOR(SEGMENTS) | FOR(FLAMEGRAPH) | FOR(COMPARE))
#define FOR_ALL ((1U << COMMAND_COUNT) - 1)
#define FOR_READERS (FOR_ALL & ~FOR(RECORD))
#define FOR_WINDOWS (FOR_READERS & ~FOR(WHAT_IF))
#define FOR_HTML (FOR_PAGES | FOR(WHAT_IF))

const char program_summary[] = "show what holds GPU memory in a PyTorch run, and why";

const char exit_statuses[] =
    "0 done, 1 a check failed, 2 wrong usage, 3 unreadable input, 4 cannot write";

const CommandSpec command_specs[COMMAND_COUNT] = {
    [COMMAND_REPORT] = {"report",
                        "",
                        "INPUT...",
                        ANY_NUMBER,
                        "one page with every view (the default command)",
                        "html|svg|png",
                        {"snapviz snapshot.pickle --open", "snapviz report ranks/ -o ranks.html"}},
    [COMMAND_TIMELINE] = {"timeline",
                          "trace_plot|profile_plot",
                          "FILE",
                          1,
                          "memory over time",
                          "html|svg|png",
                          {"snapviz timeline snapshot.pickle --group-by site -o timeline.png"}},
    [COMMAND_SEGMENTS] = {"segments",
                          "segment_plot",
                          "FILE",
                          1,
                          "how blocks fill the allocator's segments",
                          "html|svg|png",
                          {"snapviz segments snapshot.pickle --at oom"}},
    [COMMAND_FLAMEGRAPH] = {"flamegraph",
                            "memory",
                            "FILE",
                            1,
                            "who holds memory, by call stack",
                            "html|svg|png|text|folded",
                            {"snapviz flamegraph snapshot.pickle --at end --frames python",
                             "snapviz flamegraph snapshot.pickle --format folded > peak.folded"}},
    [COMMAND_COMPARE] = {"compare",
                         "",
                         "BEFORE AFTER",
                         2,
                         "what changed between two recordings",
                         "html|svg|png|text|markdown|json",
                         {"snapviz compare before.pickle after.pickle",
                          "snapviz compare before.pickle after.pickle --format markdown"}},
    [COMMAND_SUMMARY] = {"summary",
                         "stats",
                         "INPUT...",
                         ANY_NUMBER,
                         "the findings and figures on one screen",
                         "text|markdown|json",
                         {"snapviz summary snapshot.pickle",
                          "snapviz summary snapshot.pickle --at oom --frames user",
                          "snapviz summary snapshot.pickle -o baseline.json"}},
    [COMMAND_EVENTS] = {"events",
                        "trace",
                        "FILE",
                        1,
                        "the trace, a row for each event, with running totals",
                        "text|csv|json",
                        {"snapviz events snapshot.pickle --from 100 --to 120",
                         "snapviz events snapshot.pickle -o events.csv"}},
    [COMMAND_EXPORT] = {"export",
                        "",
                        "FILE -o OUT",
                        1,
                        "the profiler's .json, .json.gz or .raw.json.gz, or a Perfetto trace",
                        "json|perfetto",
                        {"snapviz export snapshot.pickle -o timeline.json.gz",
                         "snapviz export snapshot.pickle --format perfetto -o trace.json"}},
    [COMMAND_WHAT_IF] =
        {"what-if",
         "",
         "FILE",
         1,
         "replay with other settings, another capacity or changes; or rank those",
         "text|markdown|json|html|svg|png",
         {"snapviz what-if snapshot.pickle",
          "snapviz what-if snapshot.pickle --conf expandable_segments:True --capacity 24GiB",
          "snapviz what-if snapshot.pickle --change checkpoint --change batch=2 -o what-if.html"}},
    [COMMAND_CHECK] = {"check",
                       "",
                       "INPUT...",
                       ANY_NUMBER,
                       "a gate for CI: exit with status 1 if a rule fails",
                       "text|markdown|json",
                       {"snapviz check snapshot.pickle --max-peak 40GiB --no-oom --no-leak",
                        "snapviz check snapshot.pickle --baseline baseline.json --max-growth 5%"}},
    [COMMAND_RECORD] = {"record",
                        "",
                        "[OPTIONS] -- COMMAND...",
                        ANY_NUMBER,
                        "run a Python command unchanged; leave snapshots and a report",
                        "html",
                        {"snapviz record -- python train.py",
                         "snapviz record -o memory --steps 6 --then-exit -- torchrun train.py"}},
};

const OptionSpec option_specs[OPTION_COUNT] = {
    [OPTION_OUTPUT] = {"output", 'o', "PATH", NULL, FOR_ALL,
                       "where to write; - is standard output"},
    [OPTION_FORMAT] = {"format", 0, "FORMAT", "html|svg|png|text|markdown|json|csv|folded|perfetto",
                       FOR_READERS, "what to write"},
    [OPTION_DEVICE] = {"device", 'd', "N", NULL, FOR_READERS,
                       "only this device; -1 is host memory"},
    [OPTION_AT] = {"at", 0, "MOMENT", "peak|start|end|oom", FOR_PAGES | FOR(SUMMARY),
                   "the moment, or an event number"},
    [OPTION_FROM] = {"from", 0, "N", NULL, FOR_WINDOWS, "leave out the events before N"},
    [OPTION_TO] = {"to", 0, "N", NULL, FOR_WINDOWS, "leave out the events after N"},
    [OPTION_GROUP_BY] = {"group-by", 0, "KEY",
                         "category|module|site|stream|pool|allocation|segment",
                         FOR_PAGES | FOR(SUMMARY), "the bands"},
    [OPTION_FRAMES] = {"frames", 0, "WHICH", "user|python|all",
                       FOR_PAGES | FOR(SUMMARY) | FOR(EVENTS), "the frames that stacks show"},
    [OPTION_CATEGORY] = {"category", 0, "NAME=REGEX", NULL, FOR_WINDOWS,
                         "your own category, matched against frames"},
    [OPTION_SOURCE] = {"source", 0, "DIR", NULL, FOR_READERS & ~(FOR(EVENTS) | FOR(EXPORT)),
                       "show each site's line, from the files under DIR"},
    [OPTION_SEGMENTS] = {"segments", 's', NULL, NULL, FOR(TIMELINE),
                         "plot reserved memory instead"},
    [OPTION_FILTER_FREED] = {"filter_freed", 'f', NULL, NULL, FOR(TIMELINE),
                             "plot only what is never freed"},
    [OPTION_IMAGE] = {"image", 0, "KIND", "auto|svg|png", FOR_PAGES, "how pictures are embedded"},
    [OPTION_STATIC] = {"static", 0, NULL, NULL, FOR_HTML, "no scripts and no embedded data"},
    [OPTION_FRAGMENT] = {"fragment", 0, NULL, NULL, FOR_HTML, "a piece to paste into another page"},
    [OPTION_TITLE] = {"title", 0, "TEXT", NULL, FOR_READERS & ~FOR(EVENTS), "a title to put first"},
    [OPTION_OPEN] = {"open", 0, NULL, NULL, FOR_HTML, "show the result in a browser"},
    [OPTION_CONF] = {"conf", 0, "SETTINGS", NULL, FOR(WHAT_IF),
                     "as in PYTORCH_CUDA_ALLOC_CONF; \"\" is the defaults"},
    [OPTION_CAPACITY] = {"capacity", 0, "SIZE", NULL, FOR(WHAT_IF),
                         "the memory that PyTorch can reach"},
    [OPTION_CHANGE] = {"change", 0, "NAME", NULL, FOR(WHAT_IF),
                       "a change to the program, such as checkpoint or batch=0.5"},
    [OPTION_MAX_PEAK] = {"max-peak", 0, "SIZE", NULL, FOR(CHECK),
                         "limit the allocated peak: 40GiB, 40GB or bytes"},
    [OPTION_MAX_RESERVED] = {"max-reserved", 0, "SIZE", NULL, FOR(CHECK),
                             "limit the reserved peak"},
    [OPTION_BASELINE] = {"baseline", 0, "FILE", NULL, FOR(CHECK),
                         "a snapshot, saved summary or folder to grow from"},
    [OPTION_MAX_GROWTH] = {"max-growth", 0, "LIMIT", NULL, FOR(CHECK),
                           "limit the allocated peak's growth: 5% or a size"},
    [OPTION_NO_OOM] = {"no-oom", 0, NULL, NULL, FOR(CHECK), "fail on an out-of-memory event"},
    [OPTION_NO_LEAK] = {"no-leak", 0, NULL, NULL, FOR(CHECK), "fail on a leak"},
    [OPTION_ALLOW_LEAK] = {"allow-leak", 0, "REGEX", NULL, FOR(CHECK),
                           "excuse the leaks whose site or holder matches"},
    [OPTION_STRICT] = {"strict", 0, NULL, NULL, FOR(CHECK),
                       "fail on a rule that the input cannot answer"},
    [OPTION_MAX_ENTRIES] = {"max-entries", 0, "N", NULL, FOR(RECORD),
                            "keep a device's last N events (default 500000)"},
    [OPTION_STACKS] = {"stacks", 0, "WHICH", "all|python", FOR(RECORD), "the frames to record"},
    [OPTION_STEPS] = {"steps", 0, "N", NULL, FOR(RECORD), "stop recording after N optimizer steps"},
    [OPTION_THEN_EXIT] = {"then-exit", 0, NULL, NULL, FOR(RECORD),
                          "with --steps, also end the program there"},
    [OPTION_MAX_INPUT] = {"max-input", 0, "SIZE", NULL, FOR_READERS,
                          "the largest input, unpacked (default 64GiB)"},
    [OPTION_JOBS] = {"jobs", 'j', "N", NULL, FOR_READERS,
                     "threads to use (default: the cores, up to 8)"},
    [OPTION_QUIET] = {"quiet", 'q', NULL, NULL, FOR_ALL, "print no warnings, notes or progress"},
    [OPTION_HELP] = {"help", 'h', NULL, NULL, FOR_ALL, "show help"},
    [OPTION_VERSION] = {"version", 0, NULL, NULL, FOR_ALL, "show the version"},
};

bool command_takes(Command command, Option option) {
    return (option_specs[option].commands >> command & 1) != 0;
}

const char *option_help(Command command, Option option) {
    if (command == COMMAND_RECORD && option == OPTION_OUTPUT) {
        return "the folder to write in (default snapviz-recording)";
    }
    if ((command == COMMAND_SUMMARY || command == COMMAND_EVENTS) && option == OPTION_FRAMES) {
        return "show stacks too, with these frames";
    }
    if (command == COMMAND_SUMMARY && option == OPTION_GROUP_BY) {
        return "the table's rows";
    }
    return option_specs[option].help;
}

const char *option_choices(Command command, Option option) {
    if (command == COMMAND_COUNT) {
        return option_specs[option].choices;
    }
    if (option == OPTION_GROUP_BY && command != COMMAND_FLAMEGRAPH && command != COMMAND_REPORT) {
        return "category|module|site|stream|pool|allocation";
    }
    return option == OPTION_FORMAT ? command_specs[command].formats : option_specs[option].choices;
}

int list_position(const char *list, const char *word) {
    for (int position = 0; *list; position++) {
        size_t length = strcspn(list, "|");
        if (strlen(word) == length && strncmp(list, word, length) == 0) {
            return position;
        }
        list += length + (list[length] == '|');
    }
    return -1;
}
