#include "render/picture/views.h"

#include "base/text.h"
#include "render/picture/flame_picture.h"
#include "render/picture/segments_picture.h"
#include "render/picture/timeline_picture.h"
#include "render/text/compare_phrases.h"
#include "render/text/warnings.h"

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
                      (options->at.kind == AT_DEFAULT && !device_crash(device->summary));
    if (wants_peak || !study_moment(device, options->at, &scene.focus)) {
        scene.focus = holdings_highest(&scene.holdings, device->window).moment;
    }
    scene.all_bands = bands_of_each_grouping(arena, &scene.holdings, scene.focus);
    scene.bands = scene.all_bands[banded_grouping(&scene.holdings, options->group_by)];
    if (device->summary->events > 0) {
        scene.axis = axis_new(arena, &scene.holdings, true);
    }
    return scene;
}

const char *frames_mode_name(FramesMode mode) {
    static const char *const names[] = {"user", "python", "all"};
    return names[mode];
}

const char *picture_subject(Arena *arena, const InputSummary *input, const DeviceSummary *device) {
    const char *file = text_equal(input->path, "-") ? "standard input" : path_tail(input->path, 1);
    const char *name = arena_printf(arena, "%s, %s", file, device_name(arena, device->device));
    return is_window(device) ? arena_printf(arena, "%s, %s", name, window_phrase(arena, device))
                             : name;
}

const char *view_title(const ViewOptions *options, View view) {
    if (view == VIEW_SEGMENTS || view == VIEW_FLAMEGRAPH) {
        return view == VIEW_SEGMENTS ? "Segments" : "Flamegraph";
    }
    if (options->plots_segments) {
        return "Reserved memory";
    }
    return options->plots_never_freed ? "Memory that is never freed" : "Timeline";
}

const char *view_caption(Arena *arena, const Scene *scene, View view) {
    if (view == VIEW_SEGMENTS || view == VIEW_FLAMEGRAPH) {
        return arena_printf(arena, "at %s",
                            holdings_moment_name(arena, &scene->holdings, scene->focus));
    }
    Grouping grouping = scene->bands.grouping;
    bool is_inferred = grouping == GROUP_BY_CATEGORY && scene->device->summary->categories_inferred;
    return arena_printf(arena, "by %s%s", is_inferred ? "inferred " : "", grouping_name(grouping));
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

static void draw_timeline(const Picture *picture, Arena *scratch, const Scene *scene) {
    const ViewOptions *options = scene->options;
    TimelinePicture timeline = {
        .axis = scene->axis,
        .bands = &scene->bands,
        .focus = scene->focus,
        .by_allocation = options->group_by == GROUP_BY_ALLOCATION,
        .height = TIMELINE_HEIGHT,
        .completion = scene->holdings.subject == SUBJECT_BLOCKS
                          ? completion_view(scratch, scene->device)
                          : NULL,
    };
    timeline_picture(picture, &timeline);
}

static void draw_segments(const Picture *picture, Arena *scratch, const Scene *scene) {
    Layout layout = layout_at(scratch, scene->device->run, scene->focus);
    if (layout.segments.count == 0) {
        picture_message(picture, arena_printf(scratch, "No memory is reserved %s.",
                                              view_caption(scratch, scene, VIEW_SEGMENTS)));
    } else {
        segments_picture(picture, scene->device, &layout, &scene->bands);
    }
}

static void draw_flamegraph(const Picture *picture, Arena *scratch, const Scene *scene) {
    const Flame *flame = scene_flame(scratch, scene, false);
    if (flame->nodes.items[FLAME_ROOT].bytes == 0) {
        picture_message(picture, arena_printf(scratch, "Nothing is held %s.",
                                              view_caption(scratch, scene, VIEW_FLAMEGRAPH)));
    } else {
        Legend legend = legend_of_bands(scratch, &scene->bands, is_file(picture));
        Shapes *shapes = picture_begin(picture);
        double bottom = draw_flame(shapes, flame, &legend, 0);
        picture_finish(picture, shapes, bottom, "Who holds memory, by call stack");
    }
}

static Heading view_heading(Arena *arena, const Scene *scene, View view) {
    const DeviceSummary *device = scene->device->summary;
    Heading heading = {
        .title = scene->options->title,
        .caption = arena_printf(arena, "%s, %s", view_title(scene->options, view),
                                view_caption(arena, scene, view)),
        .subject = picture_subject(arena, &scene->device->study->summary, device),
    };
    const Statement *finding = device->findings.count > 0 ? device->findings.items : NULL;
    heading.headline = finding ? finding->text : NULL;
    if (finding && finding->remedy && device_crash(device)) {
        VEC_PUSH(arena, &heading.notes, arena_printf(arena, "What to do: %s", finding->remedy));
        heading.paste = finding->paste;
    }
    return heading;
}

void view_picture(const Picture *picture, const Scene *scene, View view) {
    const char *obstacle = view_obstacle(scene, view);
    Arena *scratch = arena_new(picture->out->arena);
    Picture titled = *picture;
    if (is_file(picture)) {
        titled.heading = view_heading(scratch, scene, view);
    }
    if (obstacle) {
        picture_message(&titled, obstacle);
    } else if (view == VIEW_SEGMENTS) {
        draw_segments(&titled, scratch, scene);
    } else if (view == VIEW_FLAMEGRAPH) {
        draw_flamegraph(&titled, scratch, scene);
    } else {
        draw_timeline(&titled, scratch, scene);
    }
    arena_free(scratch);
}
