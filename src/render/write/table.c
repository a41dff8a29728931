#include "render/write/table.h"

#include "base/numbers.h"
#include "base/text.h"
#include "base/units.h"
#include "render/write/document.h"
#include "render/write/site_text.h"
#include "render/write/wrap.h"

#include <string.h>

enum { LONGEST_CELL = 240, MOST_COLUMNS = 8, GAP = 2, NARROWEST_TEXT = 14 };

static void add_cell(Table *table, Cell cell) {
    cell.text =
        arena_copy_text(table->out->arena, shorten(table->out->arena, cell.text, LONGEST_CELL));
    VEC_PUSH(table->out->arena, &table->cells, cell);
}

void table_text(Table *table, const char *text) {
    add_cell(table, (Cell){text, UNKNOWN, false, -1});
}

void table_site(Table *table, const char *site) {
    add_cell(table, (Cell){site, UNKNOWN, false, -1, site});
}

void table_count(Table *table, int64_t count) {
    add_cell(table, (Cell){count == UNKNOWN ? "" : count_text(count).text, count, false, -1});
}

void table_blocks(Table *table, int64_t count, int64_t size) {
    table_count(table, count);
    if (count > 1 && size > 0) {
        VEC_LAST(&table->cells).text = arena_printf(table->out->arena, "%s × %s",
                                                    count_text(count).text, size_text(size).text);
    }
}

void table_bytes(Table *table, int64_t bytes) {
    add_cell(table, (Cell){size_text(bytes).text, bytes, true, -1});
}

void table_bytes_at_least(Table *table, int64_t bytes) {
    const char *text = arena_printf(table->out->arena, "≥ %s", size_text(bytes).text);
    add_cell(table, (Cell){text, bytes, true, -1});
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
    out_raw(out, ">");
    if (cell->site) {
        html_site(out, cell->site, cell->text);
    } else if (cell->is_source) {
        out_format(out, "<code class=\"sv-source\">%s</code>", cell->text);
    } else {
        out_text(out, cell->text);
    }
    out_raw(out, "</td>");
}

static void write_html(const Table *table) {
    Out *out = table->out;
    out_raw(out, "<div class=\"sv-scroll\"><table><thead><tr>");
    for (size_t column = 0; column < table->column_count; column++) {
        out_raw(out, is_figure(table, column) ? "<th class=\"sv-number\">" : "<th>");
        out_format(out, "%s</th>", title_of(table, column));
    }
    out_raw(out, "</tr></thead><tbody>\n");
    for (size_t row = 0, i = 0; i < table->cells.count; row++, i += table->column_count) {
        bool is_remainder =
            table->ends_with_remainder && i + table->column_count == table->cells.count;
        if (row < table->members.count) {
            out_format(out, "<tr data-member=\"%u\">", table->members.items[row]);
        } else {
            out_raw(out, is_remainder ? "<tr class=\"sv-remainder\">" : "<tr>");
        }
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

static const char *text_at(const Table *table, size_t row, size_t column) {
    return row == 0 ? title_of(table, column)
                    : table->cells.items[(row - 1) * table->column_count + column].text;
}

/* With the titles' row. */
static size_t row_count(const Table *table) {
    return table->cells.count / table->column_count + 1;
}

/* Narrows the widest columns of text until the table fits the terminal. False if it cannot. */
static bool measure_columns(const Table *table, size_t *widths) {
    size_t total = 0;
    for (size_t column = 0; column < table->column_count; column++) {
        for (size_t row = 0; row < row_count(table); row++) {
            size_t width = utf8_count(text_at(table, row, column));
            widths[column] = width > widths[column] ? width : widths[column];
        }
        total += GAP + widths[column];
    }
    for (; table->out->columns > 0 && total > table->out->columns; total--) {
        size_t *widest = NULL;
        for (size_t column = 0; column < table->column_count; column++) {
            if (!is_figure(table, column) && widths[column] > (widest ? *widest : NARROWEST_TEXT)) {
                widest = &widths[column];
            }
        }
        if (!widest) {
            return false;
        }
        --*widest;
    }
    return true;
}

static void write_line(const Table *table, const size_t *widths, Style style, const TextVec *cells,
                       size_t line) {
    size_t owed = 0; /* spaces, which are written only if text follows */
    for (size_t column = 0; column < table->column_count; column++) {
        const char *text = line < cells[column].count ? cells[column].items[line] : "";
        size_t padding = widths[column] - utf8_count(text);
        owed += GAP + (is_figure(table, column) ? padding : 0);
        if (*text) {
            out_spaces(table->out, owed);
            document_styled(table->out, style, text);
            owed = 0;
        }
        owed += is_figure(table, column) ? 0 : padding;
    }
    out_raw(table->out, "\n");
}

static void write_row(const Table *table, const size_t *widths, size_t row) {
    Arena *scratch = arena_new(table->out->arena);
    TextVec cells[MOST_COLUMNS] = {{0}};
    size_t lines = 0;
    for (size_t column = 0; column < table->column_count; column++) {
        cells[column] =
            wrap_lines(scratch, text_at(table, row, column), widths[column], LONG_WORDS_ARE_CUT);
        lines = cells[column].count > lines ? cells[column].count : lines;
    }
    for (size_t line = 0; line < lines; line++) {
        write_line(table, widths, row == 0 ? STYLE_FAINT : STYLE_PLAIN, cells, line);
    }
    arena_free(scratch);
}

/* For a terminal too narrow for the columns. */
static void write_row_as_prose(const Table *table, size_t row) {
    const char *prose = "";
    for (size_t column = 0; column < table->column_count; column++) {
        const char *text = text_at(table, row, column);
        if (*text) {
            prose = arena_printf(table->out->arena, "%s%s%s: %s", prose, *prose ? "; " : "",
                                 title_of(table, column), text);
        }
    }
    document_line(table->out, STYLE_PLAIN, "  - ", prose);
}

static void write_terminal(const Table *table) {
    size_t widths[MOST_COLUMNS] = {0};
    bool fits = measure_columns(table, widths);
    for (size_t row = 0; row < row_count(table); row++) {
        if (fits) {
            write_row(table, widths, row);
        } else if (row > 0) {
            write_row_as_prose(table, row);
        }
    }
    out_raw(table->out, "\n");
}

/* A copy with a column for the lines of its sites, or the table itself if none has one. */
static const Table *with_source_column(const Table *table) {
    Arena *arena = table->out->arena;
    const char **titles = NEW_ARRAY(arena, const char *, table->column_count + 1);
    memcpy((void *)titles, (const void *)table->titles, table->column_count * sizeof *titles);
    titles[table->column_count] = "Source";
    Table *wider = NEW(arena, Table);
    *wider = (Table){table->out, titles, table->column_count + 1, .members = table->members,
                     .ends_with_remainder = table->ends_with_remainder};
    bool has_any = false;
    const char *line = NULL;
    for (size_t i = 0; i < table->cells.count; i++) {
        const Cell *cell = &table->cells.items[i];
        VEC_PUSH(arena, &wider->cells, *cell);
        line = cell->site ? source_line(table->out->sources, cell->site) : line;
        if ((i + 1) % table->column_count == 0) {
            add_cell(wider, (Cell){line ? line : "", UNKNOWN, false, -1, .is_source = true});
            has_any |= line != NULL;
            line = NULL;
        }
    }
    return has_any ? wider : table;
}

void table_write(const Table *table) {
    if (table->cells.count == 0 || table->column_count == 0) {
        return;
    }
    if (table->out->sources && table->column_count < MOST_COLUMNS) {
        table = with_source_column(table);
    }
    if (table->out->dialect == DIALECT_HTML) {
        write_html(table);
    } else if (table->out->dialect == DIALECT_MARKDOWN) {
        write_markdown(table);
    } else {
        write_terminal(table);
    }
}
