#include "render/text/compare_phrases.h"

#include "base/text.h"
#include "base/units.h"
#include "render/text/prose.h"

const char *window_phrase(Arena *arena, const DeviceSummary *device) {
    if (device->events == 0) {
        return "no events";
    }
    if (device->first_event == UNKNOWN) {
        return "some of the events";
    }
    return arena_printf(arena, "events %s to %s", count_text(device->first_event).text,
                        count_text(device->first_event + device->events - 1).text);
}

static const char *extent_phrase(Arena *arena, const DeviceSummary *device) {
    if (is_window(device) && device->total_events != UNKNOWN) {
        return arena_printf(arena, "%s of %s", window_phrase(arena, device),
                            count_text(device->total_events).text);
    }
    const char *part = "";
    if (is_window(device)) {
        part = " of a longer recording";
    } else if (device->history == HISTORY_WRAPPED) {
        part = " (earlier ones were overwritten)";
    } else if (device->history == HISTORY_BEGAN_LATE) {
        part = " (recording began late)";
    }
    return arena_printf(arena, "%s%s", counted(device->events, "event").text, part);
}

const char *device_title(Arena *arena, const InputSummary *input, const DeviceSummary *device) {
    return arena_printf(arena, "%s, %s: %s", input->path, device_name(arena, device->device),
                        extent_phrase(arena, device));
}

const char *shortfall_phrase(Shortfall shortfall) {
    static const char *const phrases[] = {
        [SHORTFALL_NONE] = "",
        [SHORTFALL_HOST_ONLY] = "logs only host memory",
        [SHORTFALL_NO_HISTORY] = "has no history",
        [SHORTFALL_ONE_EVENT] = "has a history of one event",
        [SHORTFALL_WINDOW] = "leaves out the events beyond its --from and --to",
        [SHORTFALL_CRASH] = "ran out of memory",
        [SHORTFALL_FAILED] = "was cut short by an error or a signal",
        [SHORTFALL_WENT_ON] = "went on after its recording ends",
        [SHORTFALL_WRAPPED] = "has a history whose earlier events were overwritten",
        [SHORTFALL_OF_LATER_RELEASE] = "has a gap that a later snapviz can name",
        [SHORTFALL_UNDERCOUNT] = "does not count what was allocated before profiling began",
        [SHORTFALL_PEAK_LOST] = "has a history that misses the peak which PyTorch counted",
    };
    return phrases[shortfall];
}

const char *request_phrase(Arena *arena, const Oom *oom) {
    return arena_printf(arena, "%s asked for %s (cause: %s)",
                        oom->site.function ? oom->site.text : "code with no recorded stack",
                        size_text(oom->size).text, cause_phrase(oom));
}

const char *changes_phrase(Arena *arena, const SiteTotalVec *changes) {
    TextVec parts = {0};
    for (size_t i = 0; i < changes->count; i++) {
        VEC_PUSH(arena, &parts,
                 arena_printf(arena, "%s (%s)", site_phrase(arena, changes->items[i].site),
                              change_text(changes->items[i].bytes).text));
    }
    return prose_list(arena, &parts);
}
