#include "render/export/profile_export.h"

enum { RAW_PREEXISTING = 1, RAW_CREATE = 2, RAW_DESTROY = 4 };

/* Times from here up would overflow as nanoseconds. */
#define LATEST_TIME_US (INT64_MAX / 2000)

DeltaVec export_deltas(Arena *arena, const DeviceStudy *device) {
    const Run *run = device->run;
    DeltaVec changes = {0};
    for (size_t i = 0; i < run->edges.count; i++) {
        Edge edge = run->edges.items[i];
        const Request *request = request_at(run, edge_request(edge));
        Moment moment = edge_moment(&run->workload, edge);
        if (edge_kind(edge) != EDGE_RELEASE && moment <= device->window.last &&
            window_overlap(device->window, request->born, request->freed) > 0) {
            int64_t size = block_of(run, edge_request(edge)).size;
            VEC_PUSH(arena, &changes,
                     (Delta){(Moment)max_i64(moment, device->window.first),
                             edge_kind(edge) == EDGE_BIRTH ? size : -size,
                             device->categories[edge_request(edge)]});
        }
    }
    return changes;
}

int64_t export_time_us(const DeviceStudy *device, Moment moment) {
    Moment event = event_of_moment(&device->run->workload,
                                   moment == device->window.first ? moment + 1 : moment);
    if (!device->recording->device->has_times || event < 0) {
        return max_i64(event, 0);
    }
    return clamp_i64(recorded_event(device->recording, event).time_us, 0, LATEST_TIME_US);
}

static void write_level_row(Out *out, const int64_t *levels) {
    out_raw(out, "[0");
    for (Category category = 0; category < PROFILER_CATEGORIES; category++) {
        out_format(out, ", %" PRId64, levels[category]);
    }
    out_raw(out, "]");
}

/* A row for each moment, even where times tie: merging them would lose the peak. */
void export_levels(Out *out, const DeviceStudy *device) {
    if (!device) {
        out_raw(out, "[[], []]\n");
        return;
    }
    DeltaVec changes = export_deltas(out->arena, device);
    Moment row = device->window.first;
    int64_t time_us = export_time_us(device, row);
    out_format(out, "[[%" PRId64, time_us);
    for (size_t i = 0; i < changes.count; i++) {
        Moment moment = changes.items[i].moment;
        if (moment != row) {
            row = moment;
            time_us = max_i64(time_us, export_time_us(device, row));
            out_format(out, ", %" PRId64, time_us);
        }
    }
    out_raw(out, "], [");
    int64_t levels[PROFILER_CATEGORIES] = {0};
    row = device->window.first;
    for (size_t i = 0; i < changes.count; i++) {
        Delta change = changes.items[i];
        if (change.moment != row) {
            row = change.moment;
            write_level_row(out, levels);
            out_raw(out, ", ");
        }
        levels[profiler_category(change.category)] += change.bytes;
    }
    write_level_row(out, levels);
    out_raw(out, "]]\n");
}

void export_raw(Out *out, const DeviceStudy *device) {
    DeltaVec changes = device ? export_deltas(out->arena, device) : (DeltaVec){0};
    int64_t time_ns = -1;
    out_raw(out, "[");
    for (size_t i = 0; i < changes.count; i++) {
        Delta change = changes.items[i];
        int action = RAW_PREEXISTING;
        if (change.moment != device->window.first) {
            action = change.bytes < 0 ? RAW_DESTROY : RAW_CREATE;
            /* No two rows tie, so a reader that sorts by time keeps their order, and the peak. */
            time_ns = max_i64(time_ns + 1, export_time_us(device, change.moment) * 1000);
        }
        out_format(out, "%s[%" PRId64 ", %d, %" PRId64 ", %d]", i > 0 ? ", " : "", time_ns, action,
                   change.bytes, (int)profiler_category(change.category));
    }
    out_raw(out, "]\n");
}
