#include "render/text/savings_table.h"

#include "base/text.h"
#include "base/units.h"
#include "render/text/change_words.h"
#include "render/text/prose.h"
#include "render/write/document.h"
#include "render/write/table.h"

const char *savings_title(const DeviceSummary *device) {
    const Oom *crash = device_crash(device);
    if (!crash) {
        return "What would lower the peak";
    }
    return crash->needed != UNKNOWN ? "What would lower the peak of the whole step"
                                    : "What would lower the peak before the request that failed";
}

static bool any_has_line(const DeviceSummary *device) {
    for (size_t i = 0; i < device->savings.count; i++) {
        if (device->savings.items[i].site.text) {
            return true;
        }
    }
    return false;
}

static void add_row(Table *table, const DeviceSummary *device, const Saving *saving) {
    if (table->out->dialect == DIALECT_HTML) {
        table_text(table, label_of_name(saving->change));
    }
    table_text(table, saving->change);
    table_bytes(table, saving->peak_after);
    table_difference(table, saving->peak_after - device_whole_peak(device));
    table_text(table, saving->basis == BASIS_UNKNOWN ? "" : basis_names[saving->basis]);
    table_text(table, saving->price == PRICE_UNKNOWN ? "" : price_phrase(saving->price));
    if (saving->site.text) {
        table_site(table, saving->site.text);
    } else if (any_has_line(device)) {
        table_text(table, "");
    }
}

static Saving all_free_ones(const DeviceSummary *device) {
    Saving together = {ALL_FREE_CHANGES, device->peak_after_free_savings, BASIS_REPLAY, PRICE_FREE};
    for (size_t i = 0; i < device->savings.count; i++) {
        const Saving *saving = &device->savings.items[i];
        if (saving->price == PRICE_FREE && saving->basis != BASIS_REPLAY) {
            together.basis = saving->basis;
        }
    }
    return together;
}

void savings_table(Out *out, const DeviceSummary *device) {
    static const char *const titles[] = {"Change", ">New peak", ">By", "Basis", "Price", "Line"};
    static const char *const with_labels[] = {"Change", "--change", ">New peak", ">By",
                                              "Basis",  "Price",    "Line"};
    Table table = out->dialect == DIALECT_HTML ? TABLE(out, with_labels) : TABLE(out, titles);
    table.column_count -= !any_has_line(device);
    Saving together = all_free_ones(device);
    for (size_t i = 0; i < device->savings.count; i++) {
        add_row(&table, device, &device->savings.items[i]);
    }
    if (device->has_pair) {
        Saving pair = {prose_list(out->arena, &device->pair.changes), device->pair.peak_after,
                       BASIS_ESTIMATE, PRICE_UNKNOWN};
        add_row(&table, device, &pair);
    }
    if (together.peak_after != UNKNOWN) {
        add_row(&table, device, &together);
        table.ends_with_remainder = true;
    }
    table_write(&table);
}

/* "Gradient checkpointing (checkpoint): to about 2 GiB; slower." */
static const char *saving_entry(Arena *arena, const Saving *saving) {
    const char *label = label_of_name(saving->change);
    const char *name = text_equal(label, saving->change)
                           ? capitalised(arena, label)
                           : arena_printf(arena, "%s (%s)", label, saving->change);
    return arena_printf(arena, "%s: to %s%s; %s.", name,
                        saving->basis == BASIS_REPLAY ? "" : "about ",
                        size_text(saving->peak_after).text, price_phrase(saving->price));
}

/* What keeps the results comes first, since a list may be cut short. */
static IndexVec order_of_listing(Arena *arena, const DeviceSummary *device,
                                 const TextVec *advised) {
    IndexVec order = {0};
    for (int changes_results = 0; changes_results <= 1; changes_results++) {
        for (uint32_t i = 0; i < device->savings.count; i++) {
            const Saving *saving = &device->savings.items[i];
            if ((saving->price == PRICE_NUMERICS) == changes_results &&
                !texts_hold(advised, saving->change)) {
                VEC_PUSH(arena, &order, i);
            }
        }
    }
    return order;
}

static bool beats_each_free_saving(const DeviceSummary *device, int64_t peak) {
    for (size_t i = 0; i < device->savings.count && peak != UNKNOWN; i++) {
        const Saving *saving = &device->savings.items[i];
        if (saving->price == PRICE_FREE) {
            return peak < saving->peak_after - saving->peak_after / 100;
        }
    }
    return false;
}

void savings_list(Out *out, const DeviceSummary *device, const TextVec *advised, size_t limit,
                  size_t to_type) {
    IndexVec order = order_of_listing(out->arena, device, advised);
    if (order.count == 0 && !device->has_pair) {
        return;
    }
    Saving together = all_free_ones(device);
    document_heading(out, arena_printf(out->arena, "What %swould lower the peak%s",
                                       advised->count > 0 ? "else " : "",
                                       order.count > limit ? " (`snapviz what-if` has more)" : ""));
    for (size_t i = 0; i < min_size(order.count, limit); i++) {
        const Saving *saving = &device->savings.items[order.items[i]];
        document_entry(out, saving_entry(out->arena, saving),
                       i < to_type ? &saving->paste : &(TextVec){0});
    }
    if (beats_each_free_saving(device, together.peak_after)) {
        document_entry(out, saving_entry(out->arena, &together), &(TextVec){0});
    }
    if (device->has_pair) {
        document_entry(out,
                       arena_printf(out->arena,
                                    "%s together, since two peaks nearly tie: to about %s.",
                                    prose_list(out->arena, &device->pair.changes),
                                    size_text(device->pair.peak_after).text),
                       &(TextVec){0});
    }
    document_list_close(out);
}
