/* A table, filled cell by cell and then written in the output's dialect. */
#ifndef SNAPVIZ_RENDER_WRITE_TABLE_H
#define SNAPVIZ_RENDER_WRITE_TABLE_H

#include "render/write/out.h"

typedef struct {
    const char *text;
    int64_t value;    /* what the page sorts by, or UNKNOWN */
    bool is_bytes;    /* the page gives the exact value on hover */
    double bar;       /* from 0 to 1, drawn behind the cell on a page; negative for none */
    const char *site; /* the site that it names, or NULL */
    bool is_source;
} Cell;

typedef struct {
    Out *out;
    const char *const *titles;
    size_t column_count;
    VEC(Cell) cells;
    IndexVec members; /* by row, the member of a fleet that a page opens for it; may be empty */
    bool ends_with_remainder; /* that row stays last when the page sorts */
} Table;

/* A title that starts with '>' marks a column of figures, aligned right. */
#define TABLE(out_, titles_)                                                                       \
    ((Table){.out = (out_), .titles = (titles_), .column_count = COUNT_OF(titles_)})

void table_text(Table *table, const char *text);
/* On a page, it is a link that selects the site. With --source, the table gains a column for the
 * lines of its sites. */
void table_site(Table *table, const char *site);
void table_count(Table *table, int64_t count);
/* "9 × 384 MiB", or the count alone if `size` is UNKNOWN. */
void table_blocks(Table *table, int64_t count, int64_t size);
void table_bytes(Table *table, int64_t bytes);
void table_bytes_at_least(Table *table, int64_t bytes);
void table_share(Table *table, int64_t part, int64_t whole);
/* A signed number of bytes; empty for UNKNOWN. */
void table_difference(Table *table, int64_t bytes);
/* Three cells: before, after and the change. */
void table_change(Table *table, int64_t before, int64_t after);
/* Writes nothing for a table with no rows. */
void table_write(const Table *table);

#endif
