#include "render/text/module_table.h"

#include "base/text.h"
#include "base/units.h"
#include "render/write/document.h"
#include "render/write/table.h"
#include "view/module_rows.h"

enum { ROWS_ALONE = 24, FIGURE_WIDTH = 12 /* with the gap before it */ };

/* A table's cells lose ordinary spaces at their start, so the tree is indented by unbreakable ones.
 */
#define INDENT "\u00a0"

/* "mlp (16 × LlamaMLP)". An outermost module is named by its class already. */
static const char *row_label(Arena *arena, const ModuleRow *row) {
    const ModuleTotal *module = row->module;
    if (!module || !module->class_name) {
        return row->name;
    }
    const char *kind =
        module->count > 1
            ? arena_printf(arena, "%s × %s", count_text(module->count).text, module->class_name)
            : module->class_name;
    return text_equal(row->name, module->class_name)
               ? kind
               : arena_printf(arena, "%s (%s)", row->name, kind);
}

/* `margins` has the lines of the branches that a row lies within, by its depth. */
static const char *tree_label(Arena *arena, const ModuleRow *row, const char **margins) {
    if (row->depth == 0) {
        margins[1] = "";
        return row_label(arena, row);
    }
    const char *margin = margins[row->depth];
    margins[row->depth + 1] =
        arena_printf(arena, "%s%s" INDENT, margin, row->is_last ? INDENT : "│");
    return arena_printf(arena, "%s%s %s", margin, row->is_last ? "└" : "├", row_label(arena, row));
}

static bool is_in_any(const ModuleRowVec *rows, size_t share) {
    for (size_t i = 0; i < rows->count; i++) {
        if (rows->items[i].shares[share] > 0) {
            return true;
        }
    }
    return false;
}

/* The columns that have anything to show. In a narrow terminal, those that tell least give way to
 * the names: gradients and state only follow the weights. */
static void choose_shares(const Out *out, const ModuleRowVec *rows, size_t label_width,
                          bool *is_shown) {
    static const ModuleShare most_telling_first[SHARE_COUNT] = {
        SHARE_ACTIVATIONS, SHARE_WEIGHTS, SHARE_STATE, SHARE_GRADIENTS, SHARE_OTHER};
    size_t width = label_width + FIGURE_WIDTH;
    for (size_t i = 0; i < SHARE_COUNT; i++) {
        ModuleShare share = most_telling_first[i];
        if (is_in_any(rows, share)) {
            width += FIGURE_WIDTH;
            is_shown[share] = out->columns == 0 || width <= out->columns;
        }
    }
}

static Table table_of_shares(Out *out, const bool *is_shown) {
    static const char *const share_titles[SHARE_COUNT] = {">Weights", ">Gradients", ">State",
                                                          ">Activations", ">Other"};
    TextVec titles = {0};
    VEC_PUSH(out->arena, &titles, ">Size");
    for (size_t share = 0; share < SHARE_COUNT; share++) {
        if (is_shown[share]) {
            VEC_PUSH(out->arena, &titles, share_titles[share]);
        }
    }
    VEC_PUSH(out->arena, &titles, "Module");
    return (Table){.out = out, .titles = titles.items, .column_count = titles.count};
}

void modules_table(Out *out, const ModuleTotalVec *modules, size_t limit) {
    Arena *arena = out->arena;
    ModuleRowVec rows = module_rows(arena, modules, limit);
    const char **margins = NEW_ARRAY(arena, const char *, rows.count + 1);
    const char **labels = NEW_ARRAY(arena, const char *, rows.count);
    int64_t label_width = 0;
    for (size_t i = 0; i < rows.count; i++) {
        labels[i] = tree_label(arena, &rows.items[i], margins);
        label_width = max_i64(label_width, (int64_t)utf8_count(labels[i]));
    }
    bool is_shown[SHARE_COUNT] = {false};
    choose_shares(out, &rows, (size_t)label_width, is_shown);
    Table table = table_of_shares(out, is_shown);
    for (size_t i = 0; i < rows.count; i++) {
        const ModuleRow *row = &rows.items[i];
        table_bytes(&table, row->bytes);
        for (size_t share = 0; share < SHARE_COUNT; share++) {
            if (is_shown[share]) {
                table_text(&table,
                           row->shares[share] > 0 ? size_text(row->shares[share]).text : "");
            }
        }
        table_text(&table, labels[i]);
        table.ends_with_remainder = !row->module;
    }
    table_write(&table);
}

void modules_table_alone(Out *out, const ModuleTotalVec *modules) {
    if (modules->count == 0) {
        document_note(out, "Modules were not recorded. To get their names, run the program under "
                           "`snapviz record`.");
    } else if (!modules->items[0].name) {
        document_note(out, "No module holds any memory.");
    }
    modules_table(out, modules, ROWS_ALONE);
}
