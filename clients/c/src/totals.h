/* How far one player's motion axes have moved. This follows "Motion" in protocol/SPEC.md. */
#ifndef INPUTD_TOTALS_H
#define INPUTD_TOTALS_H

#include "table.h"

typedef struct {
    char axis[NAME_SIZE];
    bool is_forgotten; /* and kept only for its delta, until the next poll */
    inputd_vector total, delta;
    int64_t tick, input_ns; /* of its line */
} Total;

typedef struct {
    size_t count;
    Total each[2 * MAX_AXES]; /* one poll may bring the axes of two tables */
} Totals;

/* The line's total is the new one. If it counts, the difference goes to the delta. */
void inputd__apply_motion(Totals *totals, const inputd_line *line, bool counts);
inputd_vector inputd__find_delta(const Totals *totals, const char *axis);
void inputd__clear_deltas(Totals *totals);

/* Keeps only those of the table's motion axes; with `since`, by the index in that table, only
 * those that are not from before that tick. A NULL table keeps none. */
void inputd__forget_totals(Totals *totals, const Table *table, const int64_t *since);

#endif
