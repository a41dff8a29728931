#include "render/text/savings_table.h"

#include "render/text/change_words.h"
#include "render/write/table.h"

const char *savings_title(const DeviceSummary *device) {
    return device_crash(device) ? "What would lower the peak before the request that failed"
                                : "What would lower the peak";
}

static void add_row(Table *table, const DeviceSummary *device, const Saving *saving) {
    table_text(table, saving->change);
    table_bytes(table, saving->peak_after);
    table_difference(table, saving->peak_after - device->peak.bytes[MEASURE_ALLOCATED]);
    table_text(table, saving->basis == BASIS_UNKNOWN ? "" : basis_names[saving->basis]);
    table_text(table, price_phrase(saving->price));
    (saving->site.text ? table_site : table_text)(table,
                                                  saving->site.text ? saving->site.text : "");
}

void savings_table(Out *out, const DeviceSummary *device) {
    static const char *const titles[] = {"Change", ">New peak", ">By", "Basis", "Price", "Line"};
    Table table = TABLE(out, titles);
    Saving together = {ALL_FREE_CHANGES, device->peak_after_free_savings, BASIS_REPLAY, PRICE_FREE};
    for (size_t i = 0; i < device->savings.count; i++) {
        const Saving *saving = &device->savings.items[i];
        add_row(&table, device, saving);
        together.basis = saving->price == PRICE_FREE && saving->basis != BASIS_REPLAY
                             ? saving->basis
                             : together.basis;
    }
    if (together.peak_after != UNKNOWN) {
        add_row(&table, device, &together);
        table.ends_with_remainder = true;
    }
    table_write(&table);
}
