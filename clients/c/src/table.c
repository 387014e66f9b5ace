#include "table.h"

#include <string.h>

static const struct {
    const char *key;
    size_t first, capacity;
} SECTIONS[] = {
    [INPUTD_ACTIONS] = {"actions", 0, MAX_ACTIONS},
    [INPUTD_AXES] = {"axes", MAX_ACTIONS, MAX_AXES},
    [INPUTD_FLAGS] = {"flags", MAX_ACTIONS + MAX_AXES, MAX_FLAGS},
    [INPUTD_CONTEXTS] = {"contexts", MAX_ACTIONS + MAX_AXES + MAX_FLAGS, MAX_CONTEXTS},
};

static int64_t int_or(const Value *map, const char *key, int64_t fallback, bool *ok) {
    const Value *value = inputd__field(map, key);
    return value ? inputd__as_int(value, ok) : fallback;
}

static bool is_set(const Value *map, const char *key, bool *ok) {
    const Value *value = inputd__field(map, key);
    return value && inputd__as_bool(value, ok);
}

/* Gives the item's name. */
static const Value *read_item(const Value *item, Table *table, size_t section, size_t i, bool *ok) {
    if (section == INPUTD_FLAGS || section == INPUTD_CONTEXTS)
        return item;
    item = inputd__expect(item, VALUE_MAP, ok);
    if (section == INPUTD_ACTIONS) {
        table->cooldown_ticks[i] = int_or(item, "cooldown_ticks", 0, ok);
        table->ready_charge_ticks[i] = int_or(item, "ready_charge_ticks", 0, ok);
        table->max_charge_ticks[i] = int_or(item, "max_charge_ticks", INT64_MAX, ok);
        table->is_unscaled[i] = is_set(item, "unscaled", ok);
        const Value *group = inputd__optional(item, "cooldown_group", VALUE_STR, ok);
        memcpy(table->cooldown_groups[i], group->as.bytes,
               (size_t)least(group->size, NAME_SIZE - 1));
    } else {
        table->dimensions[i] = int_or(item, "dimensions", 0, ok);
        *ok &= table->dimensions[i] == 1 || table->dimensions[i] == 2;
        table->is_motion[i] = is_set(item, "motion", ok);
    }
    return inputd__field(item, "name");
}

static bool read_section(const Value *items, Table *table, size_t section) {
    bool ok = true;
    if (items->type != VALUE_ARRAY || items->size > SECTIONS[section].capacity)
        return false;
    table->counts[section] = items->size;
    for (size_t i = 0; i < items->size; i++) {
        const Value *name = read_item(&items->as.items[i], table, section, i, &ok);
        name = inputd__expect(name, VALUE_STR, &ok);
        if (name->size >= NAME_SIZE)
            return false;
        memcpy(table->names[SECTIONS[section].first + i], name->as.bytes, name->size);
    }
    return ok;
}

bool inputd__read_table(const Value *value, Table *table) {
    bool ok = true;
    const Value *map = inputd__expect(value, VALUE_MAP, &ok);
    memset(table, 0, sizeof *table);
    table->tick_hz = int_or(map, "tick_hz", 0, &ok);
    for (size_t section = 0; section < COUNT_OF(SECTIONS); section++) {
        const Value *items = inputd__field(map, SECTIONS[section].key);
        if (items && !read_section(items, table, section))
            return false;
    }
    return ok && table->tick_hz >= 1 && table->tick_hz <= MAX_TICK_HZ;
}

const char *inputd__table_name(const Table *table, inputd_names names, size_t index) {
    if ((size_t)names >= COUNT_OF(SECTIONS) || index >= (size_t)table->counts[names])
        return NULL;
    return table->names[SECTIONS[names].first + index];
}

int inputd__table_index(const Table *table, inputd_names names, const char *name) {
    for (int i = 0; name && i < table->counts[names]; i++)
        if (strcmp(inputd__table_name(table, names, (size_t)i), name) == 0)
            return i;
    return ABSENT;
}

/* The count if there is none. */
static size_t find_known(const KnownNames *known, inputd_names names, const char *name) {
    size_t i = 0;
    while (i < known->count && (known->each[i].names != names || strcmp(known->each[i].name, name)))
        i++;
    return i;
}

void inputd__learn_names(KnownNames *known, const Table *table) {
    for (inputd_names names = INPUTD_ACTIONS; names <= INPUTD_CONTEXTS; names++) {
        const char *name;
        for (size_t i = 0; (name = inputd__table_name(table, names, i)); i++) {
            size_t place =
                (size_t)least((int64_t)find_known(known, names, name), MAX_KNOWN_NAMES - 1);
            known->count += place == known->count;
            memmove(known->each + 1, known->each, place * sizeof *known->each);
            known->each[0].names = names;
            strcpy(known->each[0].name, name);
        }
    }
}

bool inputd__is_known(const KnownNames *known, inputd_names names, const char *name) {
    return name && find_known(known, names, name) < known->count;
}

bool inputd__is_axis_or_side(const KnownNames *known, const Table *table, const char *name) {
    static const struct {
        const char *name;
        int dimensions;
    } sides[] = {{"negative", 1}, {"positive", 1}, {"left", 2},
                 {"right", 2},    {"up", 2},       {"down", 2}};
    char axis[NAME_SIZE] = "";
    if (inputd__is_known(known, INPUTD_AXES, name))
        return true;
    const char *dot = name ? strrchr(name, '.') : NULL;
    if (!dot || dot - name >= NAME_SIZE)
        return false;
    memcpy(axis, name, (size_t)(dot - name));
    int index = inputd__table_index(table, INPUTD_AXES, axis);
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        if (strcmp(dot + 1, sides[i].name) == 0)
            return index == ABSENT ? inputd__is_known(known, INPUTD_AXES, axis)
                                   : table->dimensions[index] == sides[i].dimensions;
    return false;
}

/* Both keep whole seconds apart, since the spec's products overflow within 107 days at 1,000 Hz. */

int64_t inputd__tick_at(int64_t tick_hz, int64_t time_ns) {
    return time_ns / SECOND_NS * tick_hz + ((time_ns % SECOND_NS + 1) * tick_hz - 1) / SECOND_NS;
}

int64_t inputd__time_of_tick_ns(int64_t tick_hz, int64_t tick) {
    int64_t seconds = least(tick / tick_hz, INT64_MAX / SECOND_NS - 1);
    return seconds * SECOND_NS + tick % tick_hz * SECOND_NS / tick_hz;
}
