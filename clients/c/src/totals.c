#include "totals.h"

#include <string.h>

/* The count if there is none. */
static size_t find(const Totals *totals, const char *axis) {
    size_t i = 0;
    while (i < totals->count && strcmp(totals->each[i].axis, axis) != 0)
        i++;
    return i;
}

void inputd__apply_motion(Totals *totals, const inputd_line *line, bool counts) {
    size_t index = find(totals, line->name);
    if (index == COUNT_OF(totals->each))
        return;
    Total *known = &totals->each[index];
    if (index == totals->count) {
        *known = (Total){.is_forgotten = false};
        strcpy(known->axis, line->name);
        totals->count++;
    }
    if (counts) {
        known->delta.x += line->total.x - known->total.x;
        known->delta.y += line->total.y - known->total.y;
    }
    known->is_forgotten = false;
    known->total = line->total;
    known->tick = line->tick;
    known->input_ns = line->input_ns;
}

inputd_vector inputd__find_delta(const Totals *totals, const char *axis) {
    size_t index = find(totals, axis);
    return index < totals->count ? totals->each[index].delta : (inputd_vector){0, 0};
}

void inputd__clear_deltas(Totals *totals) {
    size_t kept = 0;
    for (size_t i = 0; i < totals->count; i++) {
        totals->each[i].delta = (inputd_vector){0, 0};
        if (!totals->each[i].is_forgotten)
            totals->each[kept++] = totals->each[i];
    }
    totals->count = kept;
}

void inputd__forget_totals(Totals *totals, const Table *table, const int64_t *since) {
    for (Total *each = totals->each; each < totals->each + totals->count; each++) {
        int index = table ? inputd__table_index(table, INPUTD_AXES, each->axis) : ABSENT;
        if (index == ABSENT || !table->is_motion[index] || (since && each->tick < since[index])) {
            each->is_forgotten = true;
            each->total = (inputd_vector){0, 0};
        }
    }
}
