#include "program/timeline/ranges.h"

#include "base/key_ids.h"
#include "base/text.h"

#include <string.h>

typedef struct {
    Arena *arena;
    Arena *scratch;
    const Program *program;
    const Recording *recording;
    Window window;
    Ranges ranges;
    Interner families;
} RangeScan;

static uint32_t family_of(RangeScan *scan, const char *name) {
    size_t length = strlen(name);
    size_t stem = length;
    while (stem > 0 && is_digit(name[stem - 1])) {
        stem--;
    }
    bool is_numbered = stem < length && stem > 1 && strchr("#_ -=", name[stem - 1]);
    uint32_t family = intern(&scan->families, name, is_numbered ? stem - 1 : length);
    if (family == scan->ranges.peaks.count) {
        VEC_PUSH(scan->arena, &scan->ranges.peaks,
                 (RangePeak){.name = interned_bytes(&scan->families, family)});
    }
    return family;
}

/* Lightning hands the whole forward and backward pass to Optimizer.step() as a closure. What people
 * mean by the step begins once that has returned, which is never if an OOM came first. */
static int64_t start_of_update(const RangeScan *scan, int64_t start_us, int64_t end_us) {
    const Program *program = scan->program;
    Moment first = moment_before(scan->recording, start_us);
    for (uint32_t i = visit_of_moment(program, moment_before(scan->recording, end_us + 1)) + 1;
         i-- > 0 && visit_at(program, i)->moments.first > first;) {
        const Visit *visit = visit_at(program, i);
        if (visit->phase == PHASE_BACKWARD || visit->is_in_pass) {
            int64_t returned = recorded_event(scan->recording, visit->moments.last).time_us + 1;
            return visit->is_cut ? end_us + 1 : clamp_i64(returned, start_us, end_us);
        }
    }
    return start_us;
}

static void add_range(RangeScan *scan, StringId name, int64_t start_us, int64_t end_us) {
    const Recording *recording = scan->recording;
    if (start_us <= end_us &&
        starts_with(string_of(&recording->snapshot->symbols, name), "Optimizer.step#")) {
        start_us = start_of_update(scan, start_us, end_us);
    }
    Window window = scan->window;
    Moment last_event = event_of_moment(&recording->run.workload, window.last);
    if (end_us < start_us || end_us < recorded_event(recording, window.first + 1).time_us ||
        start_us > recorded_event(recording, last_event).time_us) {
        return;
    }
    Range range = {
        .name = string_of(&recording->snapshot->symbols, name),
        .start_us = start_us,
        .end_us = end_us,
        .first = (Moment)clamp_i64(moment_before(recording, start_us), window.first, window.last),
    };
    range.last = (Moment)clamp_i64(moment_before(recording, end_us + 1), range.first, window.last);
    range.family = family_of(scan, range.name);
    RangePeak *family = &scan->ranges.peaks.items[range.family];
    family->count++;
    family->peak = max_i64(family->peak,
                           run_highest(&recording->run, (Window){range.first, range.last}).bytes);
    VEC_PUSH(scan->arena, &scan->ranges.annotations, range);
}

static int range_order(const void *left, const void *right) {
    const Range *a = left;
    const Range *b = right;
    if (a->start_us != b->start_us) {
        return ORDER(a->start_us, b->start_us);
    }
    return a->end_us != b->end_us ? ORDER(b->end_us, a->end_us) : strcmp(a->name, b->name);
}

/* Annotations have a ring buffer of their own, so either half of a range can be missing. */
static void pair_annotations(RangeScan *scan) {
    const Snapshot *snapshot = scan->recording->snapshot;
    KeyIds names = {.arena = scan->scratch};
    VEC(NumberVec) open_starts = {0}; /* by name id */
    for (size_t i = 0; i < snapshot->annotations.count; i++) {
        Annotation half = snapshot->annotations.items[i];
        if (half.device != ANY_DEVICE && half.device != scan->recording->device->number) {
            continue;
        }
        uint32_t id = key_id(&names, half.name);
        if (id == open_starts.count) {
            VEC_PUSH(scan->scratch, &open_starts, (NumberVec){0});
        }
        NumberVec *starts = &open_starts.items[id];
        if (half.is_start) {
            VEC_PUSH(scan->scratch, starts, half.time_us);
        } else if (starts->count > 0) {
            add_range(scan, half.name, starts->items[--starts->count], half.time_us);
        }
    }
    /* A range that never ended was still running at the dump, which is typical of an OOM. */
    int64_t last_us =
        recorded_event(scan->recording, scan->recording->run.workload.end - 1).time_us;
    for (size_t id = 0; id < open_starts.count; id++) {
        for (size_t i = 0; i < open_starts.items[id].count; i++) {
            add_range(scan, (StringId)names.keys.items[id], open_starts.items[id].items[i],
                      last_us);
        }
    }
    VEC_SORT(&scan->ranges.annotations, range_order);
}

static void add_compile_contexts(RangeScan *scan) {
    const Recording *recording = scan->recording;
    const Symbols *symbols = &recording->snapshot->symbols;
    RangePeakVec *peaks = &scan->ranges.peaks;
    size_t first_context = peaks->count;
    KeyIds names = {.arena = scan->scratch};
    StringId previous = 0;
    TotalsReader totals = {.run = &recording->run};
    Moment last = event_of_moment(&recording->run.workload, scan->window.last);
    for (Moment moment = scan->window.first + 1; moment <= last; moment++) {
        StringId name =
            context_of(symbols, recorded_event(recording, moment).context)->compile_context;
        if (name != 0) {
            size_t index = first_context + key_id(&names, name);
            if (index == peaks->count) {
                VEC_PUSH(
                    scan->arena, peaks,
                    (RangePeak){.name = string_of(symbols, name), .kind = RANGE_COMPILE_CONTEXT});
            }
            peaks->items[index].count += name != previous;
            peaks->items[index].peak =
                max_i64(peaks->items[index].peak, totals_read(&totals, moment).allocated);
        }
        previous = name;
    }
}

static bool has_compile_contexts(const Symbols *symbols) {
    for (ContextId id = 0; id < interner_count(&symbols->contexts); id++) {
        if (context_of(symbols, id)->compile_context != 0) {
            return true;
        }
    }
    return false;
}

Ranges ranges_find(Arena *arena, const Program *program, Window window) {
    const Recording *recording = program->recording;
    if (events_within(&recording->run.workload, window) == 0) {
        return (Ranges){0};
    }
    RangeScan scan = {arena,     arena_new(arena), program,
                      recording, window,           .families = {.arena = arena}};
    if (recording->device->has_times && recording->snapshot->annotations.count > 0) {
        pair_annotations(&scan);
    }
    if (has_compile_contexts(&recording->snapshot->symbols)) {
        add_compile_contexts(&scan);
    }
    arena_free(scan.scratch);
    return scan.ranges;
}
