/* A section of captions holds, for each: its name, its prompt, two bytes that count its bindings,
 * and those. Every string has its terminator, so the game is given it where it lies. */
#include "legend.h"

#include <stdlib.h>
#include <string.h>

#include "bytes.h"

enum { COUNT_BYTES = 2, MAX_WATCHED_LEGEND_BYTES = 128 * 1024 };

static const char *const SECTION_KEYS[SECTION_COUNT] = {"actions", "axes", "saved"};
static const inputd_tuning UNTUNED = {.scale = 1};

typedef struct {
    Legend *legend;
    bool ok, overflowed;
} Builder;

LegendPair *inputd__allocate_legends(size_t count) {
    size_t capacity = count == 1 ? MAX_JOINED_BYTES : MAX_WATCHED_LEGEND_BYTES;
    LegendPair *pairs = calloc(count, sizeof *pairs + 2 * capacity);
    for (size_t i = 0; pairs && i < count; i++) {
        char *text = (char *)(pairs + count) + 2 * i * capacity;
        pairs[i].arrived = (Legend){.text = text, .capacity = capacity};
        pairs[i].shown = (Legend){.text = text + capacity, .capacity = capacity};
    }
    return pairs;
}

void inputd__clear_legend(Legend *legend) {
    *legend = (Legend){.text = legend->text, .capacity = legend->capacity};
}

void inputd__show_legend(LegendPair *pair) {
    char *text = pair->shown.text;
    if (!pair->differ)
        return;
    pair->shown = pair->arrived;
    pair->shown.text = memcpy(text, pair->arrived.text, pair->arrived.size);
    pair->differ = false;
}

static void append(Builder *builder, const void *bytes, size_t size) {
    Legend *legend = builder->legend;
    builder->overflowed |= size >= legend->capacity - legend->size;
    if (builder->overflowed)
        return;
    memcpy(legend->text + legend->size, bytes, size);
    legend->size += size;
}

static void append_text(Builder *builder, const Value *value) {
    value = inputd__expect(value, VALUE_STR, &builder->ok);
    const char *zero = memchr(value->as.bytes, '\0', value->size);
    append(builder, value->as.bytes, zero ? (size_t)(zero - value->as.bytes) : value->size);
    append(builder, "", 1);
}

static void append_caption(Builder *builder, const Value *name, const Value *value) {
    const Value *caption = inputd__expect(value, VALUE_MAP, &builder->ok);
    const Value *bindings = inputd__optional(caption, "bindings", VALUE_ARRAY, &builder->ok);
    uint8_t count[COUNT_BYTES];
    append_text(builder, name);
    if (inputd__field(caption, "prompt"))
        append_text(builder, inputd__field(caption, "prompt"));
    else
        append(builder, "", 1);
    store_big_endian(count, sizeof count, bindings->size);
    append(builder, count, sizeof count);
    for (size_t i = 0; i < bindings->size; i++)
        append_text(builder, &bindings->as.items[i]);
}

static void append_section(Builder *builder, Section section, const Value *value) {
    Legend *legend = builder->legend;
    size_t start = legend->size;
    builder->overflowed = false;
    if (section == SECTION_SAVED) {
        append_text(builder, value);
    } else {
        value = inputd__expect(value, VALUE_MAP, &builder->ok);
        for (size_t i = 0; i < value->size; i += 2)
            append_caption(builder, &value->as.items[i], &value->as.items[i + 1]);
    }
    if (builder->overflowed)
        legend->size = start;
    legend->sections[section].start = start;
    legend->sections[section].size = legend->size - start;
}

static void remove_section(Legend *legend, Section section) {
    size_t start = legend->sections[section].start, size = legend->sections[section].size;
    if (!size)
        return;
    legend->size -= size;
    legend->sections[section].size = 0;
    memmove(legend->text + start, legend->text + start + size, legend->size - start);
    for (size_t i = 0; i < SECTION_COUNT; i++)
        if (legend->sections[i].start > start)
            legend->sections[i].start -= size;
}

/* One that is too long is none that this library knows, and reads "". */
static void read_name(Builder *builder, const Value *value, char name[NAME_SIZE]) {
    value = inputd__expect(value, VALUE_STR, &builder->ok);
    size_t size = value->size < NAME_SIZE ? value->size : 0;
    memcpy(name, value->as.bytes, size);
    name[size] = '\0';
}

static inputd_tuning read_tuning(const Value *value, bool *ok) {
    const Value *map = inputd__expect(value, VALUE_MAP, ok), *field;
    inputd_tuning tuning = UNTUNED;
    if ((field = inputd__field(map, "scale")))
        tuning.scale = inputd__as_float(field, ok);
    if ((field = inputd__field(map, "deadzone")))
        tuning.deadzone = inputd__as_float(field, ok);
    tuning.invert_x = (field = inputd__field(map, "invert_x")) && inputd__as_bool(field, ok);
    tuning.invert_y = (field = inputd__field(map, "invert_y")) && inputd__as_bool(field, ok);
    return tuning;
}

static void read_tunings(Builder *builder, const Value *value) {
    Legend *legend = builder->legend;
    const Value *map = inputd__expect(value, VALUE_MAP, &builder->ok);
    legend->tuning_count = 0;
    for (size_t i = 0; i < map->size; i += 2) {
        NamedTuning named = {.tuning = read_tuning(&map->as.items[i + 1], &builder->ok)};
        read_name(builder, &map->as.items[i], named.axis);
        if (legend->tuning_count < MAX_AXES)
            legend->tunings[legend->tuning_count++] = named;
    }
}

static void read_passed(Builder *builder, const Value *value) {
    const Value *names = inputd__expect(value, VALUE_ARRAY, &builder->ok);
    builder->legend->passed = (ControlSet){{false}};
    for (size_t i = 0; i < names->size; i++) {
        char name[NAME_SIZE];
        read_name(builder, &names->as.items[i], name);
        int control = inputd__find_control(name);
        if (control != ABSENT)
            builder->legend->passed.has[control] = true;
    }
}

static bool build(Legend *legend, const Value *message) {
    Builder builder = {legend, true, false};
    const Value *field;
    for (Section section = 0; section < SECTION_COUNT; section++)
        if (inputd__field(message, SECTION_KEYS[section]))
            remove_section(legend, section);
    for (Section section = 0; section < SECTION_COUNT; section++)
        if ((field = inputd__field(message, SECTION_KEYS[section])))
            append_section(&builder, section, field);
    if ((field = inputd__field(message, "family")))
        read_name(&builder, field, legend->family);
    if ((field = inputd__field(message, "tunings")))
        read_tunings(&builder, field);
    if ((field = inputd__field(message, "passed")))
        read_passed(&builder, field);
    return builder.ok;
}

bool inputd__is_legend(const Value *message) {
    Legend without_room = {.text = NULL};
    return build(&without_room, message);
}

void inputd__apply_legend(Legend *legend, const Value *message) {
    build(legend, message);
}

static const char *skip_texts(const char *text, size_t count) {
    for (; count > 0; count--)
        text += strlen(text) + 1;
    return text;
}

bool inputd__find_caption(const Legend *legend, Section section, const char *name,
                          Caption *caption) {
    const char *at = legend->text + legend->sections[section].start;
    const char *end = at + legend->sections[section].size;
    while (at < end) {
        const char *prompt = skip_texts(at, 1), *count = skip_texts(prompt, 1);
        Caption each = {prompt, count + COUNT_BYTES,
                        (size_t)load_big_endian((const uint8_t *)count, COUNT_BYTES)};
        if (strcmp(at, name) == 0) {
            *caption = each;
            return true;
        }
        at = skip_texts(each.bindings, each.binding_count);
    }
    return false;
}

const char *inputd__caption_binding(const Caption *caption, size_t index) {
    return index < caption->binding_count ? skip_texts(caption->bindings, index) : NULL;
}

inputd_tuning inputd__find_tuning(const Legend *legend, const char *axis) {
    for (size_t i = 0; legend && axis && i < legend->tuning_count; i++)
        if (strcmp(legend->tunings[i].axis, axis) == 0)
            return legend->tunings[i].tuning;
    return UNTUNED;
}

const char *inputd__saved_text(const Legend *legend) {
    size_t start = legend->sections[SECTION_SAVED].start;
    return legend->sections[SECTION_SAVED].size ? legend->text + start : NULL;
}
