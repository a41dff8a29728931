#include "render/payload/device_header.h"

#include "base/ranking.h"
#include "render/text/command.h"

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

static void describe_axis(JsonWriter *json, const Axis *axis) {
    Clock clock = axis ? axis->clock_by_time : (Clock){0};
    json_put_bool(json, "hasTimes", axis && axis->can_be_by_time);
    json_put_bool(json, "opensByTime", axis && axis->by_time);
    json_put_number(json, "lastOfWork", axis && axis->hides_teardown ? axis->last : -1);
    json_put_number(json, "pauseWidth", clock.pause_width);
    json_open(json, "pauses", '[');
    for (size_t i = 0; i < clock.pauses.count; i++) {
        json_open(json, NULL, '{');
        json_put_number(json, "from", clock.pauses.items[i].from);
        json_put_number(json, "to", clock.pauses.items[i].to);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void describe_choices(JsonWriter *json, const Scene *scene) {
    const ViewOptions *options = scene->options;
    Grouping chosen =
        options->group_by == GROUP_BY_ALLOCATION ? GROUP_BY_ALLOCATION : scene->bands.grouping;
    json_put_text(json, "grouping", grouping_name(chosen));
    json_open(json, "groupings", '[');
    for (Grouping grouping = 0; grouping <= GROUP_BY_ALLOCATION; grouping++) {
        if (grouping == chosen || grouping_is_recorded(scene->device, grouping)) {
            json_put_text(json, NULL, grouping_name(grouping));
        }
    }
    json_close(json, ']');
    Grouping top_level = requested_top_level(options);
    bool has_top_level = top_level == GROUP_BY_SEGMENT
                             ? scene->device->study->snapshot->tells.allocator
                             : top_level != GROUP_BY_DEFAULT;
    json_put_text(json, "topLevel", has_top_level ? grouping_name(top_level) : "");
    json_put_text(json, "frames", frames_mode_name(options->frames));
    Arena *arena = json->out->arena;
    const char *path = scene->device->study->summary.path;
    json_put_text(json, "command",
                  device_command(arena, options, path, scene->device->summary->device));
    json_put_text(json, "pageStem", page_stem(arena, path));
}

static void describe_names(JsonWriter *json) {
    json_open(json, "actions", '[');
    for (Action action = 0; action < ACTION_COUNT; action++) {
        json_put_text(json, NULL, action_name(action));
    }
    json_close(json, ']');
    json_open(json, "causes", '[');
    for (Cause cause = 0; cause < CAUSE_UNKNOWN; cause++) {
        json_put_text(json, NULL, cause_phrase(&(Oom){.cause = cause}));
    }
    json_close(json, ']');
}

void device_header_write(JsonWriter *json, const Scene *scene, size_t range_limit) {
    const Recording *recording = scene->device->recording;
    describe_bands(json, scene->all_bands);
    describe_ranges(json, scene->device, range_limit);
    describe_axis(json, scene->axis);
    describe_choices(json, scene);
    describe_names(json);
    json_put_number(json, "oomCount", (int64_t)scene->device->summary->ooms.count);
    json_put_number(json, "eventCount", recording->run.workload.end);
    json_put_bool(json, "hasAddresses", recording->has_addresses);
    json_put_bool(json, "hasSegments", recording->snapshot->tells.allocator);
    json_put_bool(json, "categoriesInferred", scene->device->summary->categories_inferred);
    json_put_measures(json, "peaks", &scene->device->summary->peak);
}
