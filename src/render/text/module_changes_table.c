#include "render/text/module_changes_table.h"

#include "compare/module_changes.h"
#include "render/write/table.h"

void changed_modules_table(Out *out, const Comparison *comparison, size_t limit) {
    static const char *const titles[] = {">Before", ">After", ">Change", "Module"};
    Table table = TABLE(out, titles);
    ModuleChangeVec changes = module_changes(out->arena, comparison);
    ModuleChange rest = {0};
    for (size_t i = 0; i < changes.count; i++) {
        const ModuleChange *change = &changes.items[i];
        if (i < limit && change->before != change->after) {
            table_change(&table, change->before, change->after);
            table_text(&table, change->module->brief);
        } else {
            rest.before += change->before;
            rest.after += change->after;
        }
    }
    table.ends_with_remainder = table.cells.count > 0 && (rest.before > 0 || rest.after > 0);
    if (table.ends_with_remainder) {
        table_change(&table, rest.before, rest.after);
        table_text(&table, "the rest");
    }
    table_write(&table);
}
