#include "render/text/summary_tables.h"

#include "base/ranking.h"
#include "base/text.h"
#include "base/units.h"
#include "model/coverage.h"
#include "render/text/prose.h"
#include "render/write/table.h"

enum { WIDTH_OF_EVERY_COLUMN = 100 };

/* The columns that matter least then give way, so that an ordinary terminal still gets a table. */
static bool is_narrow(const Out *out) {
    return out->columns > 0 && out->columns < WIDTH_OF_EVERY_COLUMN;
}

void measures_table(Out *out, const DeviceSummary *device) {
    static const char *const titles[] = {"Measure", ">Start", ">Peak", ">End"};
    Table table = TABLE(out, titles);
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++) {
        table_text(&table, measure_name(measure));
        table_bytes(&table, device->start.bytes[measure]);
        table_bytes(&table, device->peak.bytes[measure]);
        table_bytes(&table, device->end.bytes[measure]);
    }
    table_write(&table);
}

/* "addmm in transformers, from train.py:40:main", or as much of that as is known. */
static const char *maker_of(Arena *arena, const SiteTotal *row) {
    if (row->count == UNKNOWN) {
        return "not recorded: the input gives only its total";
    }
    if (row->held_by) {
        return arena_printf(arena, "held by %s", row->held_by);
    }
    if (row->module) {
        return row->module;
    }
    const char *text = row->operators ? row->operators : "";
    if (row->package) {
        text = arena_printf(arena, "%s%s%s", text, *text ? " in " : "", row->package);
    }
    return row->caller ? arena_printf(arena, "%s, from %s", text, row->caller) : text;
}

static void add_site_row(Table *table, const SiteTotal *row, int64_t total) {
    table_bytes(table, row->bytes);
    table_share(table, row->bytes, total);
    table_blocks(table, row->count, row->block_size);
    (table->ends_with_remainder ? table_text : table_site)(table, row->site.text);
    if (table->cells.count % table->column_count != 0) {
        table_text(table, maker_of(table->out->arena, row));
    }
}

void sites_table(Out *out, const SiteTotalVec *sites, size_t limit) {
    static const char *const titles[] = {">Size", ">Share", ">Blocks", "Site", "Made by"};
    Table table = TABLE(out, titles);
    bool has_makers = false;
    for (size_t i = 0; i < min_size(sites->count, limit); i++) {
        has_makers |= sites->items[i].operators || sites->items[i].package ||
                      sites->items[i].module || sites->items[i].held_by ||
                      sites->items[i].count == UNKNOWN;
    }
    table.column_count -= !has_makers || is_narrow(out);
    int64_t total = 0;
    SiteTotal rest = {.block_size = UNKNOWN};
    for (size_t i = 0; i < sites->count; i++) {
        total += sites->items[i].bytes;
        rest.bytes += i < limit ? 0 : sites->items[i].bytes;
        rest.count += i < limit ? 0 : max_i64(sites->items[i].count, 0);
    }
    for (size_t i = 0; i < min_size(sites->count, limit); i++) {
        add_site_row(&table, &sites->items[i], total);
    }
    if (sites->count > limit) {
        ShortText name = counted((int64_t)(sites->count - limit), "other site");
        rest.site.text = name.text;
        table.ends_with_remainder = true;
        add_site_row(&table, &rest, total);
    }
    table_write(&table);
}

void categories_table_of(Out *out, const DeviceSummary *device, const NamedBytesVec *categories,
                         size_t limit) {
    const char *const titles[] = {">Size", ">Share",
                                  device->categories_inferred ? "Category (inferred)" : "Category"};
    Table table = TABLE(out, titles);
    int64_t sizes[MAX_CATEGORIES] = {0};
    int64_t total = 0;
    for (size_t i = 0; i < categories->count; i++) {
        /* The user's own get a row even when they are empty. */
        const NamedBytes *category = &categories->items[i];
        sizes[i] = category->bytes > 0 ? category->bytes + 1
                                       : texts_hold(&device->user_categories, category->name);
        total = add_checked(total, max_i64(category->bytes, 0));
    }
    IndexVec largest = rank_largest(out->arena, sizes, categories->count, MAX_CATEGORIES);
    int64_t rest = total;
    for (size_t i = 0; i < largest.count; i++) {
        const NamedBytes *category = &categories->items[largest.items[i]];
        if (i >= limit && i + 1 < largest.count) {
            table_bytes(&table, rest);
            table_share(&table, rest, total);
            table_text(&table, "the rest");
            break;
        }
        rest -= max_i64(category->bytes, 0);
        table_bytes(&table, category->bytes);
        table_share(&table, category->bytes, total);
        table_text(&table, category_phrase(category->name));
    }
    table_write(&table);
}

void categories_table(Out *out, const DeviceSummary *device) {
    categories_table_of(out, device, &device->categories, SIZE_MAX);
}

void groups_table(Out *out, const char *title, const NamedBytesVec *groups, int64_t total) {
    const char *const titles[] = {">Size", ">Share", title};
    Table table = TABLE(out, titles);
    for (size_t i = 0; i < groups->count; i++) {
        table_bytes(&table, groups->items[i].bytes);
        table_share(&table, groups->items[i].bytes, total);
        table_text(&table, groups->items[i].name);
    }
    table_write(&table);
}

void ranges_table(Out *out, const RangePeakVec *ranges, size_t limit) {
    static const char *const titles[] = {">Peak", ">Times", "Range"};
    Table table = TABLE(out, titles);
    int64_t *peaks = NEW_ARRAY(out->arena, int64_t, ranges->count);
    for (size_t i = 0; i < ranges->count; i++) {
        peaks[i] = max_i64(ranges->items[i].peak, 0) + 1;
    }
    IndexVec highest = rank_largest(out->arena, peaks, ranges->count, limit + 1);
    for (size_t i = 0; i < highest.count; i++) {
        const RangePeak *range = &ranges->items[highest.items[i]];
        table.ends_with_remainder = i == limit;
        table_bytes(&table, range->peak);
        table_count(&table, table.ends_with_remainder ? UNKNOWN : range->count);
        table_text(&table, table.ends_with_remainder
                               ? counted((int64_t)(ranges->count - limit), "other range").text
                               : arena_printf(
                                     out->arena, "%s%s",
                                     range->kind == RANGE_COMPILE_CONTEXT ? "compile context " : "",
                                     range->name));
    }
    table_write(&table);
}

void settings_table(Out *out, const SettingVec *settings) {
    static const char *const titles[] = {"Setting", "Value"};
    Table table = TABLE(out, titles);
    for (size_t i = 0; i < settings->count; i++) {
        table_text(&table, settings->items[i].name);
        table_text(&table, *settings->items[i].value ? settings->items[i].value : "(empty)");
    }
    table_write(&table);
}

static const char *trouble_of(Arena *arena, const Member *member) {
    const DeviceSummary *device = member->device;
    TextVec parts = {0};
    const Oom *crash = device_crash(device);
    if (crash) {
        VEC_PUSH(arena, &parts, arena_printf(arena, "out of memory (%s)", cause_phrase(crash)));
    } else if (ooms_that_count(arena, device).count > 0) {
        VEC_PUSH(arena, &parts, "survived an OOM");
    } else if (!member_is_comparable(member)) {
        VEC_PUSH(arena, &parts, "no history");
    }
    if (device->leaks.count > 0) {
        VEC_PUSH(arena, &parts,
                 arena_printf(arena, "leaks %s a step",
                              size_text(device->leaks.items[0].bytes_per_step).text));
    }
    return prose_list(arena, &parts);
}

static void add_member_row(Table *table, const Fleet *fleet, const Member *member) {
    const DeviceSummary *device = member->device;
    const char *trouble = trouble_of(table->out->arena, member);
    table_text(table, member->short_path);
    if (device->device == HOST_DEVICE) {
        table_text(table, "host");
    } else {
        table_count(table, device->device);
    }
    table_bytes(table, member_peak(member));
    if (!is_narrow(table->out)) {
        table_difference(table, member_excess(member));
    }
    table_bytes(table, device->peak.bytes[MEASURE_RESERVED]);
    if (!is_narrow(table->out)) {
        table_bytes(table, device->end.bytes[MEASURE_ALLOCATED]);
    }
    table_text(table,
               !*trouble && member->median && member == fleet->worst ? "highest peak" : trouble);
}

/* Which members get a row: all, or the `limit` most urgent. */
static bool *choose_members(Arena *arena, const Fleet *fleet, size_t limit) {
    int64_t *urgency = NEW_ARRAY(arena, int64_t, fleet->members.count);
    for (size_t i = 0; i < fleet->members.count; i++) {
        const Member *member = &fleet->members.items[i];
        urgency[i] = max_i64(member_peak(member), 0) + 1 +
                     (device_crash(member->device) ? INT64_MAX / 2 : 0);
    }
    IndexVec most_urgent = rank_largest(arena, urgency, fleet->members.count, limit);
    bool *chosen = NEW_ARRAY(arena, bool, fleet->members.count);
    for (size_t i = 0; i < most_urgent.count; i++) {
        chosen[most_urgent.items[i]] = true;
    }
    return chosen;
}

void fleet_table(Out *out, const Fleet *fleet, size_t limit) {
    const char *excess =
        fleet->worst && has_true_median(fleet->worst) ? ">Over median" : ">Over peer";
    const char *const titles[] = {"File",      ">Device",     ">Peak", excess,
                                  ">Reserved", ">At the end", "Note"};
    static const char *const fewer_titles[] = {"File", ">Device", ">Peak", ">Reserved", "Note"};
    Table table = is_narrow(out) ? TABLE(out, fewer_titles) : TABLE(out, titles);
    const bool *chosen = choose_members(out->arena, fleet, limit);
    for (size_t i = 0; i < fleet->members.count; i++) {
        if (chosen[i]) {
            add_member_row(&table, fleet, &fleet->members.items[i]);
            VEC_PUSH(out->arena, &table.members, (uint32_t)i);
        }
    }
    if (fleet->members.count > limit) {
        table.ends_with_remainder = true;
        table_text(&table, counted((int64_t)(fleet->members.count - limit), "lower peak").text);
        for (size_t column = 1; column < table.column_count; column++) {
            table_text(&table, "");
        }
    }
    table_write(&table);
}
