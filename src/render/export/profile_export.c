#include "render/export/profile_export.h"

#include "workload/edges.h"

enum { RAW_PREEXISTING = 1, RAW_CREATE = 2, RAW_DESTROY = 4 };

/* Times from here up would overflow as nanoseconds. */
#define LATEST_TIME_US (INT64_MAX / 2000)

typedef struct {
    Moment moment;
    int64_t bytes;
    Category category;
} Change;

/* Each start and end of an allocation, in order. */
static KeyedVec ordered_changes(Arena *arena, const History *history) {
    KeyedVec changes = {0};
    for (uint32_t i = 0; i < history->allocations.count; i++) {
        const Allocation *block = &history->allocations.items[i];
        if (moments_allocated(history, block) == 0) {
            continue;
        }
        VEC_PUSH(arena, &changes, opening_change((Moment)max_i64(block->born, history->first), i));
        if (block->freed <= history->last) {
            VEC_PUSH(arena, &changes, closing_change(block->freed, i));
        }
    }
    keyed_sort(arena, &changes);
    return changes;
}

/* The format has no place for the user's own categories. */
static Change change_at(const DeviceStudy *device, Keyed keyed) {
    int64_t size = device->history->allocations.items[keyed.index].size;
    Category category = device->categories[keyed.index];
    return (Change){change_moment(keyed), change_opens(keyed) ? size : -size,
                    category < CATEGORY_COUNT ? category : CATEGORY_UNKNOWN};
}

/* The start takes the first event's time, as in PyTorch's files. Without times, events count as
 * microseconds. */
static int64_t time_of(const History *history, Moment moment) {
    Moment event = history_event(history, moment == history->first ? moment + 1 : moment);
    if (!history->has_times || event < 0) {
        return max_i64(event, 0);
    }
    return clamp_i64(history->device->events.items[event].time_us, 0, LATEST_TIME_US);
}

static void write_level_row(Out *out, const int64_t *levels) {
    out_raw(out, "[0");
    for (Category category = 0; category < CATEGORY_COUNT; category++) {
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
    const History *history = device->history;
    KeyedVec changes = ordered_changes(out->arena, history);
    Moment row = history->first;
    int64_t time_us = time_of(history, row);
    out_format(out, "[[%" PRId64, time_us);
    for (size_t i = 0; i < changes.count; i++) {
        Moment moment = change_at(device, changes.items[i]).moment;
        if (moment != row) {
            row = moment;
            time_us = max_i64(time_us, time_of(history, row));
            out_format(out, ", %" PRId64, time_us);
        }
    }
    out_raw(out, "], [");
    int64_t levels[CATEGORY_COUNT] = {0};
    row = history->first;
    for (size_t i = 0; i < changes.count; i++) {
        Change change = change_at(device, changes.items[i]);
        if (change.moment != row) {
            row = change.moment;
            write_level_row(out, levels);
            out_raw(out, ", ");
        }
        levels[change.category] += change.bytes;
    }
    write_level_row(out, levels);
    out_raw(out, "]]\n");
}

void export_raw(Out *out, const DeviceStudy *device) {
    KeyedVec changes = device ? ordered_changes(out->arena, device->history) : (KeyedVec){0};
    int64_t time_ns = -1;
    out_raw(out, "[");
    for (size_t i = 0; i < changes.count; i++) {
        Change change = change_at(device, changes.items[i]);
        int action = RAW_PREEXISTING;
        if (change.moment != device->history->first) {
            action = change.bytes < 0 ? RAW_DESTROY : RAW_CREATE;
            /* No two rows tie, so a reader that sorts by time keeps their order, and the peak. */
            time_ns = max_i64(time_ns + 1, time_of(device->history, change.moment) * 1000);
        }
        out_format(out, "%s[%" PRId64 ", %d, %" PRId64 ", %d]", i > 0 ? ", " : "", time_ns, action,
                   change.bytes, (int)change.category);
    }
    out_raw(out, "]\n");
}
