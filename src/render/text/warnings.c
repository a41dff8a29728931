#include "render/text/warnings.h"

#include "base/units.h"

/* Beyond this, more devices with the same trouble say nothing new. */
enum { MOST_WARNINGS = 24 };

typedef struct {
    Arena *arena;
    TextVec texts;
    const char *prefix;
} Warnings;

static void warn(Warnings *warnings, const char *text) {
    if (warnings->texts.count <= MOST_WARNINGS) {
        bool is_last = warnings->texts.count == MOST_WARNINGS;
        VEC_PUSH(warnings->arena, &warnings->texts,
                 is_last ? "further warnings are left out; -d N shows those of one device"
                         : arena_printf(warnings->arena, "%s%s", warnings->prefix, text));
    }
}

static void warn_about_gaps(Warnings *warnings, const Recording *recording) {
    Gaps gaps = recording->gaps;
    if (gaps.contradictions > 0) {
        warn(warnings,
             arena_printf(warnings->arena,
                          "the trace and the final segments disagree in %s, so only the end state "
                          "is certain; dump while no other thread allocates, and without "
                          "skip_actions",
                          counted(gaps.contradictions, "place").text));
    }
    if (recording->device->blocks_do_not_tile) {
        warn(warnings, "some blocks do not exactly fill their segment, so free bytes may be off; "
                       "was the file edited after PyTorch wrote it?");
    }
    if (gaps.lacks_free_requested || gaps.lacks_free_completed) {
        warn(warnings,
             arena_printf(warnings->arena,
                          "the trace lacks %s entries, so frees are counted at the other stage and "
                          "pending frees do not show; record without skip_actions",
                          gaps.lacks_free_requested ? "free_requested" : "free_completed"));
    }
    /* The same holds for the host, but once is enough. */
    bool is_beside_gpu =
        recording->device->number == HOST_DEVICE && recording->snapshot->devices.count > 1;
    if (gaps.start_is_lower_bound && !is_beside_gpu) {
        warn(warnings, "this trace logs no totals, so memory held before profiling began is not "
                       "counted and the figures are lower bounds; a newer PyTorch logs them");
    }
}

/* Holds the trace against the allocator's own counts, which `snapviz record` adds. */
static void warn_about_facts(Warnings *warnings, const Recording *recording) {
    Arena *arena = warnings->arena;
    const Device *device = recording->device;
    const Run *run = &recording->run;
    int64_t max_entries = recording->snapshot->recorder.max_entries;
    const char *advice = max_entries > 0 && (int64_t)device->events.count >= max_entries
                             ? "; the history wrapped, so record with a larger --max-entries"
                             : "";
    int64_t peak = run_peaks(run, (Window){START, run->workload.end}).bytes[MEASURE_ALLOCATED];
    if (device->facts.peak_allocated > peak) {
        warn(warnings,
             arena_printf(arena,
                          "PyTorch counted a peak of %s, which is %s above the peak in the history "
                          "and in these figures%s",
                          size_text(device->facts.peak_allocated).text,
                          size_text(device->facts.peak_allocated - peak).text, advice));
    }
    int64_t lost_ooms = max_i64(device->facts.ooms, 0) - (int64_t)run->workload.failures.count;
    if (lost_ooms > 0) {
        bool was_kept = *advice && run->workload.failures.count == 0;
        warn(warnings,
             arena_printf(arena, "PyTorch counted %s that the history does not hold%s",
                          counted(lost_ooms, "OOM").text,
                          was_kept ? "; see the -oom.snapviz.pickle beside this file" : advice));
    }
}

/* An OOM has a finding of its own, and the other shortfalls their own warnings. */
static void warn_about_coverage(Warnings *warnings, const DeviceStudy *device) {
    Coverage coverage = device->summary->coverage;
    if (coverage.shortfall == SHORTFALL_FAILED && coverage.ended_by) {
        warn(warnings,
             arena_printf(warnings->arena,
                          "the process was ended by %s, so its peak is only a lower bound",
                          coverage.ended_by));
    } else if (coverage.shortfall == SHORTFALL_WENT_ON) {
        warn(warnings,
             "the process went on after this snapshot, so its peak is only a lower bound");
    } else if (coverage.shortfall == SHORTFALL_WRAPPED) {
        warn(warnings, "the history wrapped, so its peak is only a lower bound; record with a "
                       "larger max_entries, or with `snapviz record`");
    }
}

static void warn_about_recording(Warnings *warnings, const Snapshot *snapshot) {
    size_t longest_trace = 0;
    for (size_t i = 0; i < snapshot->devices.count; i++) {
        size_t events = snapshot->devices.items[i].events.count;
        longest_trace = events > longest_trace ? events : longest_trace;
    }
    if (snapshot->devices.count == 0) {
        warn(warnings, snapshot->tells.allocator
                           ? "the snapshot is empty: nothing had been allocated on a GPU"
                           : "the profile has no memory events; record with profile_memory=True");
    } else if (!snapshot->tells.allocator) {
        if (VEC_LAST(&snapshot->devices).number == HOST_DEVICE) {
            warn(warnings, "the profile logs only host memory, so it says nothing of any GPU's; "
                           "for that, call " RECORD_HISTORY " before the run");
        }
    } else if (longest_trace == 0) {
        warn(warnings, "no history was recorded, so only the final state is known and the true "
                       "peak may be higher; call " RECORD_HISTORY " before the run");
    } else if (longest_trace == 1) {
        warn(warnings, "the history holds a single event, so the true peak may be higher; "
                       "call " RECORD_HISTORY " with enabled=\"all\" and a large max_entries");
    } else if (interner_count(&snapshot->symbols.stacks) == 1) {
        warn(warnings, "no stacks were recorded, so memory cannot be traced to code; "
                       "call " RECORD_HISTORY " with context=\"all\"");
    }
}

static void warn_about_categories(Warnings *warnings, const Study *study) {
    TextVec unused =
        user_categories_unused(warnings->arena, &study->user_categories, &study->summary);
    for (size_t i = 0; i < unused.count; i++) {
        warn(warnings, arena_printf(warnings->arena,
                                    "--category %s matches no block; its expression is tried on "
                                    "each frame's path:line:function, after any earlier ones",
                                    unused.items[i]));
    }
}

TextVec warnings_for(Arena *arena, const Study *study) {
    Warnings warnings = {arena, .prefix = ""};
    warn_about_recording(&warnings, study->snapshot);
    warn_about_categories(&warnings, study);
    if (study->snapshot->recorder.reason == WRITTEN_AT_OOM && !study->snapshot->recorder.went_on) {
        warn(&warnings, "this was written at the moment of an out-of-memory error, so it does not "
                        "show whether the program caught it");
    }
    for (size_t i = 0; i < study->devices.count; i++) {
        const Recording *recording = study->devices.items[i].recording;
        if (study->snapshot->devices.count > 1) {
            warnings.prefix =
                arena_printf(arena, "on %s, ", device_name(arena, recording->device->number));
        }
        warn_about_gaps(&warnings, recording);
        warn_about_coverage(&warnings, &study->devices.items[i]);
        if (recording->device->has_facts) {
            warn_about_facts(&warnings, recording);
        }
    }
    return warnings.texts;
}
