/* The public C API. It is the only place where fail() meets a caller who does not expect it. */
#include <snapviz/snapviz.h>

#include "load/load.h"
#include "render/export/summary_json.h"
#include "render/page/report.h"
#include "render/text/finding_words.h"
#include "render/text/summary_text.h"

#include <errno.h>

struct snapviz_recording {
    Arena *arena;
    VEC(const Study *) studies;
    const Fleet *fleet;
};

typedef struct {
    const char *path;
    Arena *arena;
    snapviz_recording *recording;
} Loading;

typedef struct {
    Sink sink;
    FILE *stream;
    const snapviz_recording *recording;
    snapviz_output output;
    Arena *arena;
} Rendering;

static snapviz_status run(void (*work)(void *context), void *context, snapviz_error *public_error) {
    Error error = {0};
    attempt(work, context, &error);
    if (public_error) {
        public_error->status = (snapviz_status)error.status;
        snprintf(public_error->message, sizeof public_error->message, "%.511s", error.message);
    }
    return (snapviz_status)error.status;
}

const char *snapviz_version(void) {
    return SNAPVIZ_VERSION;
}

static void load(void *context) {
    Loading *loading = context;
    if (!loading->path) {
        fail(STATUS_USAGE, "the path is NULL");
    }
    Arena *arena = loading->arena = arena_new(NULL);
    Loaded loaded = load_file(arena, loading->path, (LoadOptions){0});
    if (loaded.summaries.count > 0) {
        fail(STATUS_BAD_INPUT, "is a saved summary, not a recording");
    }
    snapviz_recording *recording = NEW(arena, snapviz_recording);
    InputSummaryVec summaries = {0};
    for (size_t i = 0; i < loaded.snapshots.count; i++) {
        const Snapshot *snapshot = loaded.snapshots.items[i];
        const Study *study = worded_study(arena, snapshot, snapshot->path, &DEFAULT_STUDY_OPTIONS);
        VEC_PUSH(arena, &recording->studies, study);
        VEC_PUSH(arena, &summaries, summary_with_closeups(arena, study, &NO_CLOSEUP));
    }
    recording->arena = arena;
    recording->fleet = fleet_new(arena, summaries);
    loading->recording = recording;
}

snapviz_recording *snapviz_load(const char *path, snapviz_error *error) {
    Loading loading = {.path = path};
    if (run(load, &loading, error) != SNAPVIZ_OK) {
        arena_free(loading.arena);
        return NULL;
    }
    return loading.recording;
}

void snapviz_free(snapviz_recording *recording) {
    arena_free(recording ? recording->arena : NULL);
}

size_t snapviz_device_count(const snapviz_recording *recording) {
    return recording ? recording->fleet->members.count : 0;
}

static const DeviceSummary *device_at(const snapviz_recording *recording, size_t index) {
    return index < snapviz_device_count(recording) ? recording->fleet->members.items[index].device
                                                   : NULL;
}

int64_t snapviz_device_number(const snapviz_recording *recording, size_t index) {
    const DeviceSummary *device = device_at(recording, index);
    return device ? device->device : SNAPVIZ_UNKNOWN;
}

const char *snapviz_device_path(const snapviz_recording *recording, size_t index) {
    return device_at(recording, index) ? recording->fleet->members.items[index].input->path : NULL;
}

int64_t snapviz_event_count(const snapviz_recording *recording, size_t index) {
    const DeviceSummary *device = device_at(recording, index);
    return device ? device->events : SNAPVIZ_UNKNOWN;
}

int64_t snapviz_bytes(const snapviz_recording *recording, size_t index, snapviz_moment moment,
                      snapviz_measure measure) {
    const DeviceSummary *device = device_at(recording, index);
    if (!device || (unsigned)moment > SNAPVIZ_END || (unsigned)measure > SNAPVIZ_RESERVED) {
        return SNAPVIZ_UNKNOWN;
    }
    const Measures *moments[] = {&device->start, &device->peak, &device->end};
    return moments[moment]->bytes[measure];
}

static void write_to_stream(Sink *sink, const char *bytes, size_t length) {
    FILE *stream = ((Rendering *)sink)->stream;
    if (fwrite(bytes, 1, length, stream) != length || fflush(stream) != 0) {
        fail_system(STATUS_BAD_OUTPUT, "cannot write", errno);
    }
}

static void write_report(Out *out, const snapviz_recording *recording) {
    ViewOptions options = DEFAULT_VIEW_OPTIONS;
    Report *report = report_new(out->arena, &options, 1);
    size_t count = recording->studies.count;
    for (size_t i = 0; i < count; i++) {
        report_offer(report, out->arena, recording->studies.items[i], NULL,
                     (StudyPlace){0, i, count});
    }
    report_write(out, report, recording->fleet, &(size_t){0}, &(TextVec){0});
}

static void render(void *context) {
    static const Dialect dialects[] = {DIALECT_HTML, DIALECT_TERMINAL, DIALECT_JSON};
    Rendering *rendering = context;
    if (!rendering->recording || !rendering->stream ||
        (unsigned)rendering->output >= COUNT_OF(dialects)) {
        fail(STATUS_USAGE, "a NULL argument, or an unknown kind of output");
    }
    rendering->arena = arena_new(NULL);
    Out out = {.arena = rendering->arena,
               .dialect = dialects[rendering->output],
               .sink = &rendering->sink};
    if (rendering->output == SNAPVIZ_REPORT_HTML) {
        write_report(&out, rendering->recording);
    } else if (rendering->output == SNAPVIZ_SUMMARY_JSON) {
        summary_json(&out, rendering->recording->fleet);
    } else {
        summary_text(&out, rendering->recording->fleet, &NO_CLOSEUP);
    }
    out_flush(&out);
}

snapviz_status snapviz_render(const snapviz_recording *recording, snapviz_output output,
                              FILE *stream, snapviz_error *error) {
    Rendering rendering = {{write_to_stream}, stream, recording, output, NULL};
    snapviz_status status = run(render, &rendering, error);
    arena_free(rendering.arena);
    return status;
}
