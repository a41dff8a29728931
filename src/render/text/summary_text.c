#include "render/text/summary_text.h"

#include "base/units.h"
#include "render/text/compare_phrases.h"
#include "render/text/headroom.h"
#include "render/text/module_table.h"
#include "render/text/prose.h"
#include "render/text/rank_words.h"
#include "render/text/savings_table.h"
#include "render/text/stack_tree.h"
#include "render/text/summary_tables.h"
#include "render/text/text_chart.h"
#include "render/write/document.h"

enum { TOP_MODULES = 8, TOP_SITES = 8, TOP_SITES_ALONE = 20, TOP_RANGES = 5, CHART_ROWS = 5 };

static void write_chart(Out *out, const DeviceSummary *device, const Closeup *closeup) {
    if (device->outline.is_known && device_peak(device) > 0) {
        Dialect dialect = document_verbatim_open(out);
        text_chart(
            out, &(TextChart){device, &device->outline, device_peak(device), CHART_ROWS, closeup});
        document_verbatim_close(out, dialect);
    }
}

static void write_holders(Out *out, const DeviceSummary *device, const NamedBytesVec *categories,
                          const ModuleTotalVec *modules, const SiteTotalVec *sites) {
    if (categories_explain_most(categories) || device->user_categories.count > 0) {
        categories_table_of(out, device, categories);
    }
    modules_table(out, modules, TOP_MODULES);
    if (device->allocations != UNKNOWN) {
        sites_table(out, sites, TOP_SITES);
    }
}

static void write_peak(Out *out, const DeviceSummary *device) {
    if (device->sites.count > 0) {
        document_heading(out, device->peak_event < 0
                                  ? "At the peak"
                                  : arena_printf(out->arena, "At the peak (event %s)",
                                                 count_text(device->peak_event).text));
    }
    write_holders(out, device, &device->categories, &device->modules, &device->sites);
}

static void write_closeup(Out *out, const DeviceSummary *device, Grouping grouping) {
    static const char *const titles[] = {
        [GROUP_BY_STREAM] = "Stream", [GROUP_BY_POOL] = "Pool", [GROUP_BY_ALLOCATION] = "Block"};
    const Closeup *closeup = &device->closeup;
    int64_t allocated = closeup->totals.bytes[MEASURE_ALLOCATED];
    int64_t reserved = closeup->totals.bytes[MEASURE_RESERVED];
    const char *beside = reserved == UNKNOWN
                             ? ""
                             : arena_printf(out->arena, ", %s reserved", size_text(reserved).text);
    document_heading(out, arena_printf(out->arena, "At %s: %s allocated%s", closeup->moment_name,
                                       size_text(allocated).text, beside));
    if (grouping == GROUP_BY_DEFAULT) {
        write_holders(out, device, &closeup->categories, &closeup->modules, &closeup->sites);
    } else if (grouping == GROUP_BY_CATEGORY) {
        categories_table_of(out, device, &closeup->categories);
    } else if (grouping == GROUP_BY_MODULE) {
        modules_table_alone(out, &closeup->modules);
    } else if (grouping == GROUP_BY_SITE) {
        sites_table(out, &closeup->sites, TOP_SITES_ALONE);
    } else {
        groups_table(out, titles[grouping], &closeup->groups, allocated);
    }
    stack_tree(out, &closeup->stacks);
}

static void write_device(Out *out, const Member *member, const CloseupOptions *options) {
    Arena *arena = out->arena;
    const DeviceSummary *device = member->device;
    const char *allocations =
        device->allocations == UNKNOWN
            ? ""
            : arena_printf(arena, ", %s", counted(device->allocations, "allocation").text);
    document_title(
        out, arena_printf(arena, "%s%s", device_title(arena, member->input, device), allocations));
    for (size_t i = 0; i < device->findings.count; i++) {
        document_statement(out, &device->findings.items[i]);
    }
    write_chart(out, device, options->is_wanted ? &device->closeup : NULL);
    measures_table(out, device);
    const char *headroom = headroom_sentence(arena, member->input, device);
    if (headroom) {
        document_note(out, headroom);
    }
    if (options->is_wanted) {
        write_closeup(out, device, options->group_by);
    } else {
        write_peak(out, device);
    }
    if (device->savings.count > 0) {
        document_heading(out, savings_title(device));
        savings_table(out, device);
    }
    ranges_table(out, &device->ranges, TOP_RANGES);
    if (device->has_largest) {
        document_note(out, arena_printf(arena, "Largest allocation: %s (%s).",
                                        size_text(device->largest_allocation.bytes).text,
                                        device->largest_allocation.site.text));
    }
}

const Member *summary_subject(const Fleet *fleet, const CloseupOptions *options) {
    const Member *subject = NULL;
    for (size_t i = 0; i < fleet->members.count; i++) {
        const Member *member = &fleet->members.items[i];
        if ((member->device->has_closeup || !options->is_wanted) &&
            (!subject || device_urgency_order(member->device, subject->device) < 0)) {
            subject = member;
        }
    }
    return subject;
}

void summary_text(Out *out, const Fleet *fleet, const CloseupOptions *options) {
    const Member *subject = summary_subject(fleet, options);
    if (fleet->has_peers) {
        Statement finding = rank_statement(out->arena, fleet);
        document_statement(out, &finding);
    }
    if (fleet->members.count > 1) {
        fleet_table(out, fleet, SIZE_MAX);
    }
    if (subject) {
        write_device(out, subject, options);
    }
    for (size_t i = 0; i < fleet->inputs.count; i++) {
        const InputSummary *input = &fleet->inputs.items[i];
        if (input->devices.count == 0) {
            document_note(out,
                          arena_printf(out->arena, "Nothing was recorded in %s.", input->path));
        }
        /* In a terminal, warnings have already gone to standard error. */
        bool is_shown = out->dialect == DIALECT_MARKDOWN && (!subject || subject->input == input);
        for (size_t warning = 0; is_shown && warning < input->warnings.count; warning++) {
            document_warning(out, input->warnings.items[warning]);
        }
    }
}
