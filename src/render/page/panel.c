#include "render/page/panel.h"

#include "base/parallel.h"
#include "render/page/lead.h"
#include "render/page/page.h"
#include "render/payload/device_payload.h"
#include "render/picture/address_picture.h"
#include "render/text/headroom.h"
#include "render/text/module_table.h"
#include "render/text/savings_table.h"
#include "render/text/summary_tables.h"
#include "render/text/warnings.h"
#include "render/write/document.h"
#include "workload/layout.h"

enum {
    TOP_SITES = 15,
    MODULE_ROWS = 14,
    TOP_RANGES = 20,
    USUAL_MARKUP_SIZE = 128 << 10,
    MANY_STACKS = 20000
};

static void write_warnings(Out *out, const InputSummary *input) {
    for (size_t i = 0; i < input->warnings.count; i++) {
        document_warning(out, input->warnings.items[i]);
    }
}

static void write_savings(Out *out, const DeviceSummary *device) {
    if (device->savings.count > 0) {
        section_open(out, "savings", savings_title(device), NULL);
        savings_table(out, device);
        section_close(out);
    }
}

static void write_details(Out *out, const InputSummary *input, const DeviceSummary *device) {
    out_raw(out, "<div class=\"sv-columns\">");
    section_open(out, "measures", "Measures", "each has its own peak");
    measures_table(out, device);
    document_note(out,
                  "Allocated is torch.cuda.memory_allocated(). Active adds blocks that are freed "
                  "but still in use by another stream. Requested is active before rounding. "
                  "Reserved is what PyTorch holds from the device.");
    const char *headroom = headroom_sentence(out->arena, input, device);
    if (headroom) {
        document_note(out, headroom);
    }
    section_close(out);
    section_open(out, "categories", "Categories", "at the peak");
    categories_table(out, device);
    if (device->peak.bytes[MEASURE_ALLOCATED] == 0) {
        document_note(out, "Nothing is ever allocated.");
    }
    section_close(out);
    if (device->ranges.count > 0) {
        section_open(out, "ranges", "Annotated ranges", "the allocated peak within each");
        ranges_table(out, &device->ranges, TOP_RANGES);
        section_close(out);
    }
    section_open(out, "settings", "Allocator settings",
                 input->settings.count > 0 ? NULL : "not recorded");
    settings_table(out, &input->settings);
    section_close(out);
    out_raw(out, "</div>\n");
}

static void write_sites_table(Out *out, const SiteTotalVec *sites) {
    sites_table(out, sites, TOP_SITES);
    if (sites->count == 0) {
        document_note(out, "Nothing is allocated at this moment.");
    }
}

static void write_modules(Out *out, const ModuleTotalVec *modules, const char *caption) {
    section_open(out, "modules", "Model", caption);
    modules_table(out, modules, MODULE_ROWS);
    section_close(out);
}

void panel_write_summary(Out *out, const InputSummary *input, const DeviceSummary *device,
                         const char *why) {
    lead_write(out, device, NULL);
    main_figures_write(out, device);
    document_note(out, why);
    write_warnings(out, input);
    if (device->modules.count > 1) {
        write_modules(out, &device->modules, "at the peak");
    }
    write_savings(out, device);
    other_findings_write(out, device, NULL);
    section_open(out, "sites", "Top sites", "at the peak");
    write_sites_table(out, &device->sites);
    section_close(out);
    write_details(out, input, device);
}

/* The script redraws a section named for its view, and leaves a "fixed" one alone. */
static void write_view(Out *out, const Scene *scene, View view, const char *name) {
    const ViewOptions *options = scene->options;
    const char *obstacle = view_obstacle(scene, view);
    bool is_fixed = obstacle || options->image == IMAGE_PNG;
    section_open(out, is_fixed ? "fixed" : name, view_title(options, view),
                 obstacle ? NULL : view_caption(out->arena, scene, view));
    if (obstacle) {
        document_note(out, obstacle);
    } else {
        view_picture(&(Picture){out, options->image}, scene, view);
    }
    section_close(out);
}

static void write_sites(Out *out, const Scene *scene) {
    const DeviceStudy *device = scene->device;
    if (!device->study->snapshot->tells.sites) {
        return;
    }
    Arena *scratch = arena_new(out->arena);
    bool is_summarised =
        scene->focus == device->peak_moment && scene->holdings.subject == SUBJECT_BLOCKS;
    SiteTotalVec sites = is_summarised ? device->summary->sites
                                       : holdings_by_site(scratch, &scene->holdings, scene->focus);
    section_open(out, "sites", "Top sites", view_caption(out->arena, scene, VIEW_FLAMEGRAPH));
    write_sites_table(out, &sites);
    section_close(out);
    arena_free(scratch);
}

static void write_modules_at_focus(Out *out, const Scene *scene) {
    Arena *scratch = arena_new(out->arena);
    ModuleTotalVec modules = module_totals(scratch, scene->device, scene->focus);
    write_modules(out, &modules, view_caption(out->arena, scene, VIEW_FLAMEGRAPH));
    arena_free(scratch);
}

static void write_names_hint(Out *out) {
    out_raw(out,
            "<p class=\"sv-note sv-names-hint\">This file names no modules. To see memory by "
            "module and tensor, record with <code>snapviz record -- python train.py</code></p>\n");
}

static void write_segments(Out *out, const Scene *scene) {
    write_view(out, scene, VIEW_SEGMENTS, "segments");
    if (scene->axis && scene->device->study->snapshot->tells.allocator) {
        section_open(out, "addresses", "Addresses over time",
                     view_caption(out->arena, scene, VIEW_TIMELINE));
        address_picture(&(Picture){out, IMAGE_PNG}, scene->device, scene->axis, &scene->bands);
        section_close(out);
    }
}

/* With nothing to redraw, a page needs no data. */
static bool is_interactive(const ViewOptions *options) {
    bool is_single_png = options->view != VIEW_REPORT && options->image == IMAGE_PNG;
    return !options->is_static && !options->plots_segments && !options->plots_never_freed &&
           !is_single_png;
}

/* The figures of a run that died are only lower bounds, and its plan needs their room. */
static void write_first_screen(Out *out, const Scene *scene, const DeviceStudy *device) {
    View view = scene->options->view;
    bool has_died = device_crash(device->summary) != NULL;
    lead_write(out, device->summary, device);
    if (!has_died) {
        main_figures_write(out, device->summary);
    }
    if (view == VIEW_REPORT || view == VIEW_TIMELINE) {
        write_view(out, scene, VIEW_TIMELINE, "timeline");
    }
    if (has_died) {
        main_figures_write(out, device->summary);
    }
}

static void write_static_part(Out *out, const Scene *scene, const DeviceStudy *device) {
    const ViewOptions *options = scene->options;
    View view = options->view;
    write_first_screen(out, scene, device);
    write_warnings(out, &device->study->summary);
    if (view == VIEW_REPORT) {
        if (has_modules(&device->study->attribution->modules)) {
            write_modules_at_focus(out, scene);
        } else {
            write_names_hint(out);
        }
        write_savings(out, device->summary);
        other_findings_write(out, device->summary, device);
    }
    bool has_stacks = device->study->snapshot->tells.sites;
    if (view == VIEW_FLAMEGRAPH || (view == VIEW_REPORT && has_stacks)) {
        write_view(out, scene, VIEW_FLAMEGRAPH, has_stacks ? "flamegraph" : "fixed");
    } else if (view == VIEW_REPORT) {
        section_open(out, "fixed", "Flamegraph and top sites", NULL);
        document_note(out,
                      "A profiler timeline records no stacks. To get them, call " RECORD_HISTORY
                      " before the run and _dump_snapshot() after it.");
        section_close(out);
    }
    if (view != VIEW_SEGMENTS) {
        write_sites(out, scene);
    }
    if (view == VIEW_REPORT || view == VIEW_SEGMENTS) {
        write_segments(out, scene);
    }
    if (view == VIEW_REPORT) {
        write_details(out, &device->study->summary, device->summary);
    }
}

/* The markup and the script's data do not depend on each other, so two threads can make them. */
typedef struct {
    const DeviceStudy *device;
    Scene scene;
    size_t budget;
    Out markup;
    Out data;
} Halves;

static void write_half(void *context, size_t index) {
    Halves *halves = context;
    if (index == 1) {
        write_static_part(&halves->markup, &halves->scene, halves->device);
    } else if (is_interactive(halves->scene.options)) {
        device_payload_write(&halves->data, &halves->scene, halves->budget);
    }
}

void panel_write(Out *out, const DeviceStudy *device, const ViewOptions *options, size_t budget,
                 int jobs) {
    Arena *scratch = arena_new(out->arena);
    Halves halves = {
        device, scene_new(scratch, device, options), budget - min_size(budget, USUAL_MARKUP_SIZE),
        .markup = {.arena = arena_new(scratch), .dialect = DIALECT_HTML, .sources = out->sources},
        .data = {.arena = arena_new(scratch), .dialect = DIALECT_HTML, .sources = out->sources}};
    /* With very many stacks both halves are large, and one after the other they share memory. */
    bool is_heavy = interner_count(&device->study->snapshot->symbols.stacks) > MANY_STACKS;
    parallel_for(2, is_heavy ? 1 : jobs, write_half, &halves);
    if (halves.markup.buffer.count > budget && options->image == IMAGE_SVG) {
        ViewOptions lighter = *options;
        lighter.image = IMAGE_AUTO;
        arena_free(scratch);
        panel_write(out, device, &lighter, budget, jobs);
        return;
    }
    size_t room = budget - min_size(budget, halves.markup.buffer.count);
    out_bytes(out, halves.markup.buffer.items, halves.markup.buffer.count);
    if (halves.data.buffer.count > room) {
        device_payload_write(out, &halves.scene, room);
    } else {
        out_bytes(out, halves.data.buffer.items, halves.data.buffer.count);
    }
    arena_free(scratch);
}
