/* The names of the daemon's config, and its tick rate. */
#ifndef INPUTD_TABLE_H
#define INPUTD_TABLE_H

#include "inputd.h"
#include "value.h"

/* Without padding, and zero where unused, so that memcmp compares two. */
typedef struct {
    int64_t cooldown_ticks[MAX_ACTIONS], ready_charge_ticks[MAX_ACTIONS];
    int64_t max_charge_ticks[MAX_ACTIONS]; /* INT64_MAX if there is no limit */
    int64_t dimensions[MAX_AXES];
    int64_t tick_hz;
    int64_t counts[INPUTD_CONTEXTS + 1];
    bool is_unscaled[MAX_ACTIONS], is_motion[MAX_AXES];
    char cooldown_groups[MAX_ACTIONS][NAME_SIZE];
    char names[MAX_ACTIONS + MAX_AXES + MAX_FLAGS + MAX_CONTEXTS][NAME_SIZE];
} Table;

enum { MAX_KNOWN_NAMES = 1024 };

/* Those of every table so far, so that a game runs on when a reload takes one away. */
typedef struct {
    size_t count; /* the oldest are last, and make way */
    struct {
        inputd_names names;
        char name[NAME_SIZE];
    } each[MAX_KNOWN_NAMES];
} KnownNames;

void inputd__learn_names(KnownNames *known, const Table *table);
bool inputd__is_known(const KnownNames *known, inputd_names names, const char *name);

/* Whether it is the name of a known axis, or of a side of one. */
bool inputd__is_axis_or_side(const KnownNames *known, const Table *table, const char *name);

bool inputd__read_table(const Value *value, Table *table);

/* NULL past the last. */
const char *inputd__table_name(const Table *table, inputd_names names, size_t index);
/* ABSENT if there is none. */
int inputd__table_index(const Table *table, inputd_names names, const char *name);

int64_t inputd__tick_at(int64_t tick_hz, int64_t time_ns);
int64_t inputd__time_of_tick_ns(int64_t tick_hz, int64_t tick);

#endif
