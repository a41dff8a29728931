#include "render/write/table.h"

#include "base/numbers.h"
#include "base/text.h"
#include "base/units.h"
#include "render/write/document.h"

enum { LONGEST_CELL = 240, MOST_COLUMNS = 8 };

static void add_cell(Table *table, Cell cell) {
    cell.text =
        arena_copy_text(table->out->arena, shorten(table->out->arena, cell.text, LONGEST_CELL));
    VEC_PUSH(table->out->arena, &table->cells, cell);
}

void table_text(Table *table, const char *text) {
    add_cell(table, (Cell){text, UNKNOWN, false, -1});
}

void table_count(Table *table, int64_t count) {
    add_cell(table, (Cell){count == UNKNOWN ? "" : count_text(count).text, count, false, -1});
}

void table_bytes(Table *table, int64_t bytes) {
    add_cell(table, (Cell){size_text(bytes).text, bytes, true, -1});
}

void table_share(Table *table, int64_t part, int64_t whole) {
    double share = whole > 0 ? (double)part / (double)whole : 0;
    add_cell(table, (Cell){percent_text(part, whole).text, part, false, share});
}

void table_difference(Table *table, int64_t bytes) {
    add_cell(table, (Cell){bytes == UNKNOWN ? "" : change_text(bytes).text, bytes, true, -1});
}

void table_change(Table *table, int64_t before, int64_t after) {
    table_bytes(table, before);
    table_bytes(table, after);
    table_difference(table, before == UNKNOWN || after == UNKNOWN ? UNKNOWN : after - before);
}

static bool is_figure(const Table *table, size_t column) {
    return table->titles[column][0] == '>';
}

static const char *title_of(const Table *table, size_t column) {
    return table->titles[column] + is_figure(table, column);
}

static void write_html_cell(Out *out, const Cell *cell, bool is_right) {
    out_raw(out, is_right ? "<td class=\"sv-number\"" : "<td");
    if (cell->value != UNKNOWN) {
        out_format(out, " data-value=\"%" PRId64 "\"", cell->value);
    }
    if (cell->value != UNKNOWN && cell->is_bytes) {
        out_format(out, " title=\"%s bytes\"", count_text(cell->value).text);
    }
    if (cell->bar >= 0) {
        out_format(out, " style=\"--sv-share:%g%%\"", cell->bar * 100);
    }
    out_format(out, ">%s</td>", cell->text);
}

static void write_html(const Table *table) {
    Out *out = table->out;
    out_raw(out, "<div class=\"sv-scroll\"><table><thead><tr>");
    for (size_t column = 0; column < table->column_count; column++) {
        out_raw(out, is_figure(table, column) ? "<th class=\"sv-number\">" : "<th>");
        out_format(out, "%s</th>", title_of(table, column));
    }
    out_raw(out, "</tr></thead><tbody>\n");
    for (size_t i = 0; i < table->cells.count; i += table->column_count) {
        bool is_remainder =
            table->ends_with_remainder && i + table->column_count == table->cells.count;
        out_raw(out, is_remainder ? "<tr class=\"sv-remainder\">" : "<tr>");
        for (size_t column = 0; column < table->column_count; column++) {
            write_html_cell(out, &table->cells.items[i + column], is_figure(table, column));
        }
        out_raw(out, "</tr>\n");
    }
    out_raw(out, "</tbody></table></div>\n");
}

static void write_markdown(const Table *table) {
    Out *out = table->out;
    for (size_t column = 0; column < table->column_count; column++) {
        out_format(out, "| %s ", title_of(table, column));
    }
    out_raw(out, "|\n");
    for (size_t column = 0; column < table->column_count; column++) {
        out_raw(out, is_figure(table, column) ? "|--:" : "|:--");
    }
    out_raw(out, "|\n");
    for (size_t i = 0; i < table->cells.count; i += table->column_count) {
        for (size_t column = 0; column < table->column_count; column++) {
            out_format(out, "| %s ", table->cells.items[i + column].text);
        }
        out_raw(out, "|\n");
    }
    out_raw(out, "\n");
}

static void write_padded(const Table *table, size_t column, size_t width, Style style,
                         const char *text) {
    size_t padding = width - utf8_count(text);
    bool is_last = column + 1 == table->column_count;
    out_spaces(table->out, is_last && !*text ? 0 : 2 + (is_figure(table, column) ? padding : 0));
    document_styled(table->out, style, text);
    out_spaces(table->out, is_figure(table, column) || is_last ? 0 : padding);
    out_raw(table->out, is_last ? "\n" : "");
}

static void write_terminal(const Table *table) {
    size_t widths[MOST_COLUMNS] = {0};
    for (size_t column = 0; column < table->column_count; column++) {
        widths[column] = utf8_count(title_of(table, column));
        for (size_t i = column; i < table->cells.count; i += table->column_count) {
            size_t width = utf8_count(table->cells.items[i].text);
            widths[column] = width > widths[column] ? width : widths[column];
        }
        write_padded(table, column, widths[column], STYLE_FAINT, title_of(table, column));
    }
    for (size_t i = 0; i < table->cells.count; i += table->column_count) {
        for (size_t column = 0; column < table->column_count; column++) {
            write_padded(table, column, widths[column], STYLE_PLAIN,
                         table->cells.items[i + column].text);
        }
    }
    out_raw(table->out, "\n");
}

void table_write(const Table *table) {
    if (table->cells.count == 0) {
        return;
    }
    if (table->out->dialect == DIALECT_HTML) {
        write_html(table);
    } else if (table->out->dialect == DIALECT_MARKDOWN) {
        write_markdown(table);
    } else {
        write_terminal(table);
    }
}
