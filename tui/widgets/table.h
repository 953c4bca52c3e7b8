/* Rows in columns that adapt to the width at hand, with a cursor and a filter. */
#ifndef TUI_TABLE_H
#define TUI_TABLE_H

#include <stdint.h>

#include "widgets/line.h"

#define TABLE_NO_ROW SIZE_MAX

/* A column whose cells are all empty is left out. */
struct column {
    const char *heading;
    size_t least;        /* how narrow it may get; 0 means that it is never cut */
    unsigned expendable; /* where there is no room, those with the highest number go first; 0 never does */
    bool right_aligned;
    bool tight; /* one space between it and a like neighbour, not two */
};

struct table {
    const struct column *columns;
    size_t column_count;
    void (*cell)(const void *data, size_t row, size_t column, struct line *out);
    const void *data;

    size_t row_count;
    size_t *natural_widths;
    struct sa_buffer searchable; /* each row's text in lower case, ended by a NUL */
    struct sa_buffer filter;
    SA_LIST(size_t) shown;
    size_t cursor; /* this and `top` count the rows shown */
    size_t top;
    size_t height; /* the rows that fit, as last drawn */
};

/* Set the first four fields and zero the rest. Then call this whenever the rows change. */
void table_load(struct table *table, size_t row_count);
void table_finish(struct table *table);

/* Shows only the rows that hold every word of `filter`, in any letter case. */
void table_filter(struct table *table, const char *filter);
/* The row under the cursor, or TABLE_NO_ROW. */
size_t table_selected(const struct table *table);
/* Does nothing if the row is not shown. */
void table_select(struct table *table, size_t row);
void table_move(struct table *table, long rows);
/* The area's first column is for the cursor, and its first row for the headings. */
void table_draw(struct table *table, struct area area);

#endif
