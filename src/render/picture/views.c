#include "render/picture/views.h"

#include "base/text.h"
#include "findings/warnings.h"
#include "render/picture/flame_picture.h"
#include "render/picture/segments_picture.h"
#include "render/picture/timeline_picture.h"

#include <string.h>

enum { TIMELINE_HEIGHT = 320 };

static Subject subject_of(const DeviceStudy *device, const ViewOptions *options) {
    if (options->plots_segments && device->study->snapshot->tells.allocator) {
        return SUBJECT_SEGMENTS;
    }
    return options->plots_never_freed ? SUBJECT_NEVER_FREED : SUBJECT_BLOCKS;
}

Scene scene_new(Arena *arena, const DeviceStudy *device, const ViewOptions *options) {
    Scene scene = {device, options, holdings_new(arena, device, subject_of(device, options))};
    bool wants_peak = options->at.kind == AT_PEAK ||
                      (options->at.kind == AT_DEFAULT && device->summary->ooms.count == 0);
    if (wants_peak || !study_moment(device, options->at, &scene.focus)) {
        scene.focus = holdings_highest(&scene.holdings, device->window).moment;
    }
    scene.bands = bands_new(arena, &scene.holdings, options->group_by, scene.focus);
    if (device->summary->events > 0) {
        scene.axis = axis_new(arena, &scene.holdings, true);
    }
    return scene;
}

static const char *shell_word(Arena *arena, const char *word) {
    static const char plain[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_./-";
    if (word[strspn(word, plain)] == '\0') {
        return word;
    }
    CharVec quoted = {0};
    for (const char *at = word; *at; at++) {
        chars_append(arena, &quoted, *at == '\'' ? "'\\''" : at, *at == '\'' ? 4 : 1);
    }
    return arena_printf(arena, "'%.*s'", (int)quoted.count, quoted.items);
}

const char *scene_command(Arena *arena, const Scene *scene) {
    const char *path = scene->device->study->summary.path;
    if (path[0] == '-') {
        path = path[1] ? arena_printf(arena, "./%s", path) : "FILE";
    }
    return arena_printf(arena, "snapviz report %s -d %d", shell_word(arena, path),
                        scene->device->summary->device);
}

const char *frames_mode_name(FramesMode mode) {
    static const char *const names[] = {"user", "python", "all"};
    return names[mode];
}

const char *view_obstacle(const Scene *scene, View view) {
    bool needs_segments =
        view == VIEW_SEGMENTS || (view == VIEW_TIMELINE && scene->options->plots_segments);
    if (needs_segments && !scene->device->study->snapshot->tells.allocator) {
        return "Segments are not recorded in a profiler export. To see them, call " RECORD_HISTORY
               " before the run and _dump_snapshot() after it.";
    }
    if (view == VIEW_SEGMENTS || view == VIEW_FLAMEGRAPH) {
        return NULL;
    }
    if (!scene->axis) {
        return scene->device->run->workload.end > 0
                   ? "This device has no events in the range that --from and --to select."
                   : "History is not recorded, so there is no timeline. To get one, "
                     "call " RECORD_HISTORY " before the run.";
    }
    return NULL;
}

Grouping requested_top_level(const ViewOptions *options) {
    bool applies = options->view == VIEW_FLAMEGRAPH || options->group_by == GROUP_BY_SEGMENT;
    return applies ? options->group_by : GROUP_BY_DEFAULT;
}

Flame *scene_flame(Arena *arena, const Scene *scene, bool keeps_every_branch) {
    const ViewOptions *options = scene->options;
    FlameOptions flame = {scene->focus, options->frames, requested_top_level(options),
                          keeps_every_branch};
    if (flame.top_level == GROUP_BY_DEFAULT && !scene->device->study->snapshot->tells.sites) {
        flame.top_level = GROUP_BY_CATEGORY;
    }
    return flame_of_device(arena, scene->device, &scene->bands, flame);
}

static void draw_timeline(const Picture *picture, const Scene *scene) {
    const ViewOptions *options = scene->options;
    TimelinePicture timeline = {
        .axis = scene->axis,
        .bands = &scene->bands,
        .focus = scene->focus,
        .by_allocation = options->group_by == GROUP_BY_ALLOCATION,
        .height = TIMELINE_HEIGHT,
    };
    timeline_picture(picture, &timeline);
}

void view_picture(const Picture *picture, const Scene *scene, View view) {
    const char *obstacle = view_obstacle(scene, view);
    Arena *scratch = arena_new(picture->out->arena);
    if (obstacle) {
        svg_message(picture, obstacle);
    } else if (view == VIEW_SEGMENTS) {
        Layout layout = layout_at(scratch, scene->device->run, scene->focus);
        segments_picture(picture, scene->device->run, &layout, &scene->bands);
    } else if (view == VIEW_FLAMEGRAPH) {
        Legend legend = legend_of_bands(scratch, &scene->bands);
        flame_picture(picture, scene_flame(scratch, scene, false), &legend);
    } else {
        draw_timeline(picture, scene);
    }
    arena_free(scratch);
}
