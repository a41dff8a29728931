#include "render/export/perfetto.h"

#include "render/export/profile_export.h"
#include "render/text/prose.h"
#include "view/periods.h"

/* The profiler counts its microseconds from the start of the current quarter of a mean year since
 * 1970, and gives that start as baseTimeNanoseconds. */
#define PROFILER_EPOCH_US (INT64_C(7889238) * 1000000)

/* No process of a kernel trace has a number this high, so the two can be merged. */
enum { FIRST_PROCESS = 1 << 23 };

typedef enum { TRACK_STEPS = 1, TRACK_PHASES, TRACK_OOMS } Track;

typedef struct {
    Out *out;
    const DeviceStudy *device;
    int process;
    int64_t base_us;
} TraceWriter;

static int64_t time_at(const TraceWriter *writer, Moment moment) {
    return max_i64(export_time_us(writer->device, moment) - writer->base_us, 0);
}

static void open_event(const TraceWriter *writer, char phase, const char *name, int64_t time) {
    out_format(writer->out, ",\n{\"ph\":\"%c\",\"name\":\"%s\",\"pid\":%d,\"ts\":%" PRId64, phase,
               name, writer->process, time);
}

static void name_track(const TraceWriter *writer, Track track, const char *name) {
    open_event(writer, 'M', "thread_name", 0);
    out_format(writer->out, ",\"tid\":%d,\"args\":{\"name\":\"%s\"}}", (int)track, name);
}

static void write_counter(const TraceWriter *writer, const char *name, int64_t time,
                          int64_t bytes) {
    open_event(writer, 'C', name, time);
    out_format(writer->out, ",\"args\":{\"bytes\":%" PRId64 "}}", bytes);
}

/* The bytes of each category, and which of them changed since they were last written. */
typedef struct {
    int64_t bytes[MAX_CATEGORIES];
    int64_t total;
    IndexVec changed;
    bool has_changed[MAX_CATEGORIES];
    int64_t time;
} Levels;

static void change_level(Arena *arena, Levels *levels, uint8_t category, int64_t bytes) {
    levels->bytes[category] += bytes;
    levels->total += bytes;
    if (!levels->has_changed[category]) {
        levels->has_changed[category] = true;
        VEC_PUSH(arena, &levels->changed, category);
    }
}

/* Moments that share a time each get their values, since merging them would lose the peak. */
static void write_levels(const TraceWriter *writer, Levels *levels, Moment moment) {
    const UserCategories *user = &writer->device->study->user_categories;
    levels->time = max_i64(levels->time, time_at(writer, moment));
    write_counter(writer, "allocated", levels->time, levels->total);
    for (size_t i = 0; i < levels->changed.count; i++) {
        uint32_t category = levels->changed.items[i];
        write_counter(writer, category_name_in(user, category), levels->time,
                      levels->bytes[category]);
        levels->has_changed[category] = false;
    }
    levels->changed.count = 0;
}

static void write_allocated(const TraceWriter *writer) {
    Arena *scratch = arena_new(writer->out->arena);
    DeltaVec deltas = export_deltas(scratch, writer->device);
    Levels levels = {0};
    /* Each counter that is ever used starts with the trace. */
    for (size_t i = 0; i < deltas.count; i++) {
        change_level(scratch, &levels, deltas.items[i].category, 0);
    }
    Moment moment = writer->device->window.first;
    for (size_t i = 0; i < deltas.count; i++) {
        if (deltas.items[i].moment != moment) {
            write_levels(writer, &levels, moment);
            moment = deltas.items[i].moment;
        }
        change_level(scratch, &levels, deltas.items[i].category, deltas.items[i].bytes);
    }
    write_levels(writer, &levels, moment);
    arena_free(scratch);
}

static void write_reserved(const TraceWriter *writer) {
    const Staircase *reserved = &writer->device->run->placement.reserved;
    Window window = writer->device->window;
    int64_t time = time_at(writer, window.first);
    write_counter(writer, "reserved", time, staircase_at(reserved, window.first));
    for (size_t i = 0; i < reserved->count; i++) {
        Level level = reserved->items[i];
        if (level.moment > window.first && level.moment <= window.last) {
            time = max_i64(time, time_at(writer, level.moment));
            write_counter(writer, "reserved", time, level.bytes);
        }
    }
}

/* A period lasts until the event after it, as in the timeline. */
static void write_periods(const TraceWriter *writer, Track track, PeriodVec periods) {
    for (size_t i = 0; i < periods.count; i++) {
        const Period *period = &periods.items[i];
        const char *name = period_name(period->kind);
        if (track == TRACK_STEPS) {
            name = arena_printf(writer->out->arena, "%s %u", name, period->number);
        }
        int64_t start = time_at(writer, period->moments.first);
        Moment after = (Moment)min_i64(period->moments.last + 1, writer->device->window.last);
        open_event(writer, 'X', name, start);
        out_format(writer->out, ",\"dur\":%" PRId64 ",\"tid\":%d}",
                   max_i64(time_at(writer, after) - start, 0), (int)track);
    }
}

static void write_ooms(const TraceWriter *writer) {
    const OomVec *ooms = &writer->device->summary->ooms;
    for (size_t i = 0; i < ooms->count; i++) {
        const Oom *oom = &ooms->items[i];
        open_event(writer, 'i', "out of memory", time_at(writer, (Moment)oom->event));
        out_format(writer->out,
                   ",\"tid\":%d,\"s\":\"p\",\"args\":{\"event\":%" PRId64 ",\"size\":%" PRId64
                   ",\"site\":\"%s\"}}",
                   TRACK_OOMS, oom->event, oom->size, oom->site.text);
    }
}

static void write_events(const TraceWriter *writer, const char *title) {
    Arena *arena = writer->out->arena;
    const DeviceStudy *device = writer->device;
    out_format(writer->out,
               "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%d,\"args\":{\"name\":\"%s, %s\"}}",
               writer->process, title ? title : "Memory",
               device_name(arena, device->summary->device));
    name_track(writer, TRACK_STEPS, "steps");
    name_track(writer, TRACK_PHASES, "phases");
    name_track(writer, TRACK_OOMS, "out of memory");
    write_periods(writer, TRACK_STEPS, step_periods(arena, device));
    write_periods(writer, TRACK_PHASES, phase_periods(arena, device));
    write_ooms(writer);
    if (device->run->knows[MEASURE_RESERVED]) {
        write_reserved(writer);
    }
    write_allocated(writer);
}

void export_perfetto(Out *out, const DeviceStudy *device, const char *title) {
    int64_t start = device ? export_time_us(device, device->window.first) : 0;
    int64_t base_us = start - start % PROFILER_EPOCH_US;
    out_format(
        out, "{\"displayTimeUnit\":\"ms\",\"baseTimeNanoseconds\":%" PRId64 ",\"traceEvents\":[\n",
        base_us * 1000);
    if (device) {
        write_events(&(TraceWriter){out, device, FIRST_PROCESS + device->summary->device, base_us},
                     title);
    }
    out_raw(out, "\n]}\n");
}
