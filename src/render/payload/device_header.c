#include "render/payload/device_header.h"

#include "base/ranking.h"

static void describe_bands(JsonWriter *json, const Bands *bands) {
    json_open(json, "bands", '{');
    for (Grouping grouping = 0; grouping < BAND_GROUPINGS; grouping++) {
        json_open(json, grouping_name(grouping), '[');
        for (size_t i = 0; i < bands[grouping].bands.count; i++) {
            const Band *band = &bands[grouping].bands.items[i];
            json_open(json, NULL, '{');
            json_put_text(json, "name", band->name);
            json_put_text(json, "color", color_hex(band->color));
            json_close(json, '}');
        }
        json_close(json, ']');
    }
    json_close(json, '}');
}

/* When there are too many, the longest are kept. */
static void describe_ranges(JsonWriter *json, const DeviceStudy *device, size_t limit) {
    const Ranges *ranges = &device->ranges;
    int64_t *durations = NEW_ARRAY(json->out->arena, int64_t, ranges->annotations.count);
    for (size_t i = 0; i < ranges->annotations.count; i++) {
        durations[i] =
            ranges->annotations.items[i].end_us - ranges->annotations.items[i].start_us + 1;
    }
    IndexVec longest = rank_largest(json->out->arena, durations, ranges->annotations.count, limit);
    json_open(json, "ranges", '[');
    for (size_t i = 0; i < longest.count; i++) {
        const Range *range = &ranges->annotations.items[longest.items[i]];
        int64_t origin = recorded_event(device->recording, 0).time_us;
        json_open(json, NULL, '{');
        json_put_text(json, "name", range->name);
        json_put_number(json, "fromTime", range->start_us - origin);
        json_put_number(json, "toTime", range->end_us - origin);
        json_put_number(json, "fromEvent", range->first + 1);
        json_put_number(json, "toEvent", range->last + 1);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void device_header_write(JsonWriter *json, const Scene *scene, const Bands *bands,
                         size_t range_limit) {
    const Recording *recording = scene->device->recording;
    describe_bands(json, bands);
    describe_ranges(json, scene->device, range_limit);
    json_put_number(json, "eventCount", recording->run.workload.end);
    json_put_bool(json, "hasTimes", recording->device->has_times);
    json_put_bool(json, "hasAddresses", recording->has_addresses);
    json_put_bool(json, "hasSegments", recording->snapshot->tells.allocator);
    json_put_bool(json, "categoriesInferred", scene->device->summary->categories_inferred);
    json_put_measures(json, "peaks", &scene->device->summary->peak);
    json_put_text(json, "command", scene_command(json->out->arena, scene));
    json_put_text(json, "grouping",
                  grouping_name(scene->options->group_by == GROUP_BY_ALLOCATION
                                    ? GROUP_BY_ALLOCATION
                                    : scene->bands.grouping));
    json_put_text(json, "frames", frames_mode_name(scene->options->frames));
    json_open(json, "actions", '[');
    for (Action action = 0; action < ACTION_COUNT; action++) {
        json_put_text(json, NULL, action_name(action));
    }
    json_close(json, ']');
}
