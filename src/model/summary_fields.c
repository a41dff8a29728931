#include "model/summary_fields.h"

#include <string.h>

_Static_assert(sizeof(Verdict) == sizeof(int), "choices are read and written as ints");

#define AT(Type, member) .offset = offsetof(Type, member)
#define KNOWN_IF(Type, member) .known_at = (offsetof(Type, member) + 1)
#define REQUIRED .is_required = true
#define SHAPE(Type, fields, fits_a_line)                                                           \
    { fields, COUNT_OF(fields), sizeof(Type), fits_a_line }

static const Field measures_fields[] = {
    {"allocated", FIELD_NUMBER, AT(Measures, bytes[MEASURE_ALLOCATED]), REQUIRED},
    {"active", FIELD_NUMBER, AT(Measures, bytes[MEASURE_ACTIVE])},
    {"requested", FIELD_NUMBER, AT(Measures, bytes[MEASURE_REQUESTED])},
    {"reserved", FIELD_NUMBER, AT(Measures, bytes[MEASURE_RESERVED])},
};
static const Shape measures = SHAPE(Measures, measures_fields, true);

static const Field facts_fields[] = {
    {"device_name", FIELD_TEXT, AT(DeviceFacts, name)},
    {"total_memory", FIELD_NUMBER, AT(DeviceFacts, total_memory)},
    {"peak_allocated", FIELD_NUMBER, AT(DeviceFacts, peak_allocated)},
    {"peak_reserved", FIELD_NUMBER, AT(DeviceFacts, peak_reserved)},
    {"ooms", FIELD_NUMBER, AT(DeviceFacts, ooms)},
    {"outside", FIELD_NUMBER, AT(DeviceFacts, outside)},
};
static const Shape facts = SHAPE(DeviceFacts, facts_fields, true);

static const Field coverage_fields[] = {
    {"shortfall", FIELD_CHOICE, AT(Coverage, shortfall), .choices = shortfall_names},
    {"lost_ooms", FIELD_NUMBER, AT(Coverage, lost_ooms), REQUIRED},
    {"ended_by", FIELD_TEXT, AT(Coverage, ended_by)},
};
static const Shape coverage = SHAPE(Coverage, coverage_fields, true);

static const Field stages_fields[] = {
    {"training", FIELD_NUMBER, AT(StagePeaks, bytes[STAGE_TRAINING])},
    {"evaluation", FIELD_NUMBER, AT(StagePeaks, bytes[STAGE_EVALUATION])},
};
static const Shape stages = SHAPE(StagePeaks, stages_fields, true);

static const Field largest_fields[] = {
    {"site", FIELD_SITE, AT(SiteTotal, site), REQUIRED},
    {"bytes", FIELD_NUMBER, AT(SiteTotal, bytes), REQUIRED},
};
static const Shape largest = SHAPE(SiteTotal, largest_fields, true);

static const Field site_total_fields[] = {
    {"site", FIELD_SITE, AT(SiteTotal, site), REQUIRED},
    {"bytes", FIELD_NUMBER, AT(SiteTotal, bytes), REQUIRED},
    {"count", FIELD_NUMBER, AT(SiteTotal, count)},
    {"block_size", FIELD_NUMBER, AT(SiteTotal, block_size)},
    {"package", FIELD_TEXT, AT(SiteTotal, package)},
    {"operators", FIELD_TEXT, AT(SiteTotal, operators)},
    {"caller", FIELD_TEXT, AT(SiteTotal, caller)},
    {"module", FIELD_TEXT, AT(SiteTotal, module)},
    {"held_by", FIELD_TEXT, AT(SiteTotal, held_by)},
};
static const Shape site_total = SHAPE(SiteTotal, site_total_fields, true);

static const Field module_fields[] = {
    {"name", FIELD_TEXT, AT(ModuleTotal, name)},
    {"class", FIELD_TEXT, AT(ModuleTotal, class_name)},
    {"count", FIELD_NUMBER, AT(ModuleTotal, count)},
    {"bytes", FIELD_NUMBER, AT(ModuleTotal, bytes), REQUIRED},
    {"categories", FIELD_AMOUNTS, AT(ModuleTotal, categories)},
};
static const Shape module = SHAPE(ModuleTotal, module_fields, true);

// clang-format off
#define NOTICE_FIELDS(Type) \
    {"keeps_graph", FIELD_FLAG, AT(Type, holder.keeps_graph)}, \
    {"in_traceback", FIELD_FLAG, AT(Type, holder.is_traceback)}, \
    {"small_view", FIELD_FLAG, AT(Type, holder.is_small_view)}, \
    {"bounded", FIELD_FLAG, AT(Type, holder.is_bounded)}
// clang-format on

static const Field holder_fields[] = {
    {"held_by", FIELD_TEXT, AT(HolderTotal, holder.path), REQUIRED},
    NOTICE_FIELDS(HolderTotal),
    {"bytes", FIELD_NUMBER, AT(HolderTotal, bytes), REQUIRED},
    {"count", FIELD_NUMBER, AT(HolderTotal, count), REQUIRED},
};
static const Shape holder = SHAPE(HolderTotal, holder_fields, true);

static const Field pin_fields[] = {
    {"site", FIELD_SITE, AT(Pin, site), REQUIRED},
    {"bytes", FIELD_NUMBER, AT(Pin, bytes), REQUIRED},
    {"stranded", FIELD_NUMBER, AT(Pin, stranded), REQUIRED},
};
static const Shape pin = SHAPE(Pin, pin_fields, true);

static const Field oom_fields[] = {
    {"event", FIELD_NUMBER, AT(Oom, event), REQUIRED},
    {"site", FIELD_SITE, AT(Oom, site), REQUIRED},
    {"size", FIELD_NUMBER, AT(Oom, size), REQUIRED},
    {"device_free", FIELD_NUMBER, AT(Oom, device_free)},
    {"cached_free", FIELD_NUMBER, AT(Oom, cached_free)},
    {"largest_free_block", FIELD_NUMBER, AT(Oom, largest_free_block)},
    {"verdict", FIELD_CHOICE, AT(Oom, verdict), .choices = verdict_names},
    {"cause", FIELD_CHOICE, AT(Oom, cause), .choices = cause_names},
    {"piled_up", FIELD_NUMBER, AT(Oom, piled_up)},
    {"pinned_by", FIELD_LIST, AT(Oom, pinned_by), .shape = &pin},
    {"survived", FIELD_ANSWER, AT(Oom, survived)},
    {"stage", FIELD_CHOICE, AT(Oom, stage), .choices = stage_names},
    {"probe", FIELD_FLAG, AT(Oom, is_probe)},
    {"reachable", FIELD_NUMBER, AT(Oom, reachable)},
    {"needed", FIELD_NUMBER, AT(Oom, needed)},
    {"remedies", FIELD_TEXTS, AT(Oom, remedies), KNOWN_IF(Oom, remedies_known)},
};
static const Shape oom = SHAPE(Oom, oom_fields, true);

static const Field growth_fields[] = {
    {"site", FIELD_SITE, AT(Growth, site), REQUIRED},
    {"bytes_per_step", FIELD_NUMBER, AT(Growth, bytes_per_step), REQUIRED},
    {"steps", FIELD_NUMBER, AT(Growth, steps), REQUIRED},
    {"held_by", FIELD_TEXT, AT(Growth, holder.path)},
    NOTICE_FIELDS(Growth),
};
static const Shape growth = SHAPE(Growth, growth_fields, true);

static const Field saving_fields[] = {
    {"change", FIELD_TEXT, AT(Saving, change), REQUIRED},
    {"peak_after", FIELD_NUMBER, AT(Saving, peak_after), REQUIRED},
    {"basis", FIELD_CHOICE, AT(Saving, basis), .choices = basis_names},
    {"price", FIELD_CHOICE, AT(Saving, price), .choices = price_names},
    {"site", FIELD_SITE, AT(Saving, site)},
    {"paste", FIELD_TEXTS, AT(Saving, paste)},
};
const Shape saving_shape = SHAPE(Saving, saving_fields, true);

static const Field plan_fields[] = {
    {"changes", FIELD_TEXTS, AT(PlanSummary, changes)},
    {"conf", FIELD_TEXT, AT(PlanSummary, conf)},
    {"capacity", FIELD_NUMBER, AT(PlanSummary, capacity)},
    {"peak_after", FIELD_NUMBER, AT(PlanSummary, peak_after), REQUIRED},
};
const Shape plan_shape = SHAPE(PlanSummary, plan_fields, true);

static const char *const range_kinds[] = {"annotation", "compile_context", NULL};
static const Field range_fields[] = {
    {"name", FIELD_TEXT, AT(RangePeak, name), REQUIRED},
    {"kind", FIELD_CHOICE, AT(RangePeak, kind), .choices = range_kinds},
    {"count", FIELD_NUMBER, AT(RangePeak, count), REQUIRED},
    {"peak", FIELD_NUMBER, AT(RangePeak, peak), REQUIRED},
};
static const Shape range = SHAPE(RangePeak, range_fields, true);

static const Field statement_fields[] = {
    {"kind", FIELD_CHOICE, AT(Statement, kind), .choices = finding_kind_names},
    {"text", FIELD_TEXT, AT(Statement, text), REQUIRED},
    {"evidence", FIELD_TEXTS, AT(Statement, evidence)},
    {"details", FIELD_NUMBER, AT(Statement, details)},
    {"change", FIELD_TEXT, AT(Statement, change)},
    {"remedy", FIELD_TEXT, AT(Statement, remedy)},
    {"paste", FIELD_TEXTS, AT(Statement, paste)},
    {NULL, FIELD_TEXTS, AT(Statement, sites)},
};
const Shape statement_shape = SHAPE(Statement, statement_fields, false);

static const Field group_fields[] = {
    {"name", FIELD_TEXT, AT(NamedBytes, name), REQUIRED},
    {"bytes", FIELD_NUMBER, AT(NamedBytes, bytes), REQUIRED},
};
static const Shape group = SHAPE(NamedBytes, group_fields, true);

static const Field branch_fields[] = {{NULL, FIELD_TEXT, AT(Branch, frame)}};
static const Shape branch = SHAPE(Branch, branch_fields, true);

static const Field closeup_fields[] = {
    {"event", FIELD_NUMBER, AT(Closeup, event), REQUIRED},
    {NULL, FIELD_TEXT, AT(Closeup, moment_name)},
    {"totals", FIELD_RECORD, AT(Closeup, totals), REQUIRED, .shape = &measures},
    {"sites", FIELD_LIST, AT(Closeup, sites), .shape = &site_total},
    {"categories", FIELD_AMOUNTS, AT(Closeup, categories)},
    {"modules", FIELD_LIST, AT(Closeup, modules), KNOWN_IF(Closeup, modules_known),
     .shape = &module},
    {"holders", FIELD_LIST, AT(Closeup, holders), KNOWN_IF(Closeup, holders_known),
     .shape = &holder},
    {"groups", FIELD_LIST, AT(Closeup, groups), .shape = &group},
    {NULL, FIELD_LIST, AT(Closeup, stacks), .shape = &branch},
};
static const Shape closeup = SHAPE(Closeup, closeup_fields, false);

#define DEVICE(member) AT(DeviceSummary, member)
#define IF_DEVICE(member) KNOWN_IF(DeviceSummary, member)

static const Field device_fields[] = {
    {"device", FIELD_DEVICE, DEVICE(device), REQUIRED},
    {"events", FIELD_NUMBER, DEVICE(events), REQUIRED},
    {"first_event", FIELD_NUMBER, DEVICE(first_event)},
    {"total_events", FIELD_NUMBER, DEVICE(total_events)},
    {"undercounts", FIELD_ANSWER, DEVICE(undercounts)},
    {"start", FIELD_RECORD, DEVICE(start), REQUIRED, .shape = &measures},
    {"peak", FIELD_RECORD, DEVICE(peak), REQUIRED, .shape = &measures},
    {"end", FIELD_RECORD, DEVICE(end), REQUIRED, .shape = &measures},
    {"peak_event", FIELD_NUMBER, DEVICE(peak_event), REQUIRED},
    {"facts", FIELD_RECORD, DEVICE(facts), IF_DEVICE(has_facts), .shape = &facts},
    {"allocations", FIELD_NUMBER, DEVICE(allocations)},
    {"largest_allocation", FIELD_RECORD, DEVICE(largest_allocation), IF_DEVICE(has_largest),
     .shape = &largest},
    {"sites", FIELD_LIST, DEVICE(sites), .shape = &site_total},
    {"categories", FIELD_AMOUNTS, DEVICE(categories)},
    {"categories_inferred", FIELD_FLAG, DEVICE(categories_inferred)},
    {"user_categories", FIELD_TEXTS, DEVICE(user_categories)},
    {"modules", FIELD_LIST, DEVICE(modules), IF_DEVICE(modules_known), .shape = &module},
    {"holders", FIELD_LIST, DEVICE(holders), IF_DEVICE(holders_known), .shape = &holder},
    {"history", FIELD_CHOICE, DEVICE(history), .choices = history_names},
    {"coverage", FIELD_RECORD, DEVICE(coverage), IF_DEVICE(has_coverage), .shape = &coverage},
    {"stages", FIELD_RECORD, DEVICE(stages), .shape = &stages},
    {"ooms", FIELD_LIST, DEVICE(ooms), IF_DEVICE(ooms_known), .shape = &oom},
    {"steps", FIELD_NUMBER, DEVICE(steps)},
    {"leaks", FIELD_LIST, DEVICE(leaks), IF_DEVICE(leaks_known), .shape = &growth},
    {"suspects", FIELD_LIST, DEVICE(suspects), IF_DEVICE(suspects_known), .shape = &growth},
    {"garbage", FIELD_LIST, DEVICE(garbage), IF_DEVICE(garbage_known), .shape = &growth},
    {"savings", FIELD_LIST, DEVICE(savings), IF_DEVICE(savings_known), .shape = &saving_shape},
    {"peak_after_free_savings", FIELD_NUMBER, DEVICE(peak_after_free_savings)},
    {"pair", FIELD_RECORD, DEVICE(pair), IF_DEVICE(has_pair), .shape = &plan_shape},
    {"floor", FIELD_NUMBER, DEVICE(floor)},
    {"plan", FIELD_RECORD, DEVICE(plan), IF_DEVICE(has_plan), .shape = &plan_shape},
    {"ranges", FIELD_LIST, DEVICE(ranges), .shape = &range},
    {"findings", FIELD_LIST, DEVICE(findings), .shape = &statement_shape},
    {"at", FIELD_RECORD, DEVICE(closeup), IF_DEVICE(has_closeup), .shape = &closeup},
};
static const Shape device = SHAPE(DeviceSummary, device_fields, false);

static const Field input_fields[] = {
    {"path", FIELD_TEXT, AT(InputSummary, path), REQUIRED},
    {"format", FIELD_TEXT, AT(InputSummary, format), REQUIRED},
    {"torch_version", FIELD_TEXT, AT(InputSummary, torch_version)},
    {"warnings", FIELD_TEXTS, AT(InputSummary, warnings)},
    {"allocator_settings", FIELD_SETTINGS, AT(InputSummary, settings)},
    {"devices", FIELD_LIST, AT(InputSummary, devices), .shape = &device},
};
const Shape input_summary_shape = SHAPE(InputSummary, input_fields, false);

AnyVec any_vec_get(const void *place) {
    AnyVec vec;
    memcpy(&vec, place, sizeof vec);
    return vec;
}

void any_vec_set(void *place, AnyVec vec) {
    memcpy(place, &vec, sizeof vec);
}

bool field_is_known(const Field *field, const void *record) {
    return field->known_at == 0 || *((const bool *)record + field->known_at - 1);
}
