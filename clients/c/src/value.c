/* msgpack-c's own unpacker allocates as much as the input claims to need. So this instantiates its
 * parser, as its bindings for other languages do, with callbacks that draw on a fixed pool. */
#include "value.h"

#include <string.h>

#include <msgpack.h>
#include <msgpack/unpack_define.h>

#include "text.h"

enum { TAKEN = 0, REJECTED = -1 };

static int make_unsigned(Value *value, uint64_t number) {
    *value = (Value){VALUE_UNSIGNED, 0, {.natural = number}};
    return TAKEN;
}

static int make_signed(Value *value, int64_t number) {
    if (number >= 0)
        return make_unsigned(value, (uint64_t)number);
    *value = (Value){VALUE_NEGATIVE, 0, {.negative = number}};
    return TAKEN;
}

static int make_float(Value *value, double number) {
    *value = (Value){VALUE_FLOAT, 0, {.real = number}};
    return TAKEN;
}

static int make_word(Value *value, ValueType type, bool truth) {
    *value = (Value){type, 0, {.truth = truth}};
    return TAKEN;
}

static int make_bytes(Value *value, ValueType type, const char *bytes, uint32_t size) {
    /* For an empty one the parser passes a pointer that means nothing. */
    *value = (Value){type, size, {.bytes = size ? bytes : ""}};
    bool valid = type == VALUE_BIN || inputd__is_utf8(value->as.bytes, size);
    return valid ? TAKEN : REJECTED;
}

static int make_container(ValuePool *pool, Value *value, ValueType type, uint32_t count) {
    size_t needed = (size_t)count * (type == VALUE_MAP ? 2 : 1);
    if (count > MAX_ITEMS || needed > COUNT_OF(pool->values) - pool->used)
        return REJECTED;
    *value = (Value){type, 0, {.items = pool->values + pool->used}};
    pool->used += needed;
    return TAKEN;
}

static int add_item(Value *container, Value item) {
    container->as.items[container->size++] = item;
    return TAKEN;
}

static int add_pair(Value *map, Value key, Value value) {
    add_item(map, key);
    add_item(map, value);
    return key.type == VALUE_STR ? TAKEN : REJECTED;
}

#define on_root(...) ((Value){VALUE_NIL, 0, {false}})
#define on_uint8(pool, number, value) make_unsigned(value, number)
#define on_uint16 on_uint8
#define on_uint32 on_uint8
#define on_uint64 on_uint8
#define on_int8(pool, number, value) make_signed(value, number)
#define on_int16 on_int8
#define on_int32 on_int8
#define on_int64 on_int8
#define on_float(pool, number, value) make_float(value, number)
#define on_double on_float
#define on_nil(pool, value) make_word(value, VALUE_NIL, false)
#define on_true(pool, value) make_word(value, VALUE_BOOL, true)
#define on_false(pool, value) make_word(value, VALUE_BOOL, false)
#define on_str(pool, base, bytes, size, value) make_bytes(value, VALUE_STR, bytes, size)
#define on_bin(pool, base, bytes, size, value) make_bytes(value, VALUE_BIN, bytes, size)
#define on_ext(...) REJECTED
#define on_array(pool, count, value) make_container(*(pool), value, VALUE_ARRAY, count)
#define on_map(pool, count, value) make_container(*(pool), value, VALUE_MAP, count)
#define on_array_item(pool, array, item) add_item(array, item)
#define on_map_item(pool, map, key, value) add_pair(map, key, value)

#define msgpack_unpack_struct(name) struct parser##name
#define msgpack_unpack_func(type, name) static inline type parser##name
#define msgpack_unpack_callback(name) on##name
#define msgpack_unpack_object Value
#define msgpack_unpack_user ValuePool *
#include <msgpack/unpack_template.h>

bool inputd__parse_map(ValuePool *pool, const uint8_t *bytes, size_t size, Value *map) {
    struct parser_context parser = {.user = pool};
    size_t taken = 0;
    pool->used = 0;
    parser_init(&parser);
    if (parser_execute(&parser, (const char *)bytes, size, &taken) <= 0)
        return false;
    *map = parser_data(&parser);
    return taken == size && map->type == VALUE_MAP;
}

bool inputd__is_text(const Value *value, const char *text) {
    return value && value->type == VALUE_STR && value->size == strlen(text) &&
           memcmp(value->as.bytes, text, value->size) == 0;
}

const Value *inputd__field(const Value *map, const char *key) {
    for (uint32_t i = 0; i < map->size; i += 2) {
        const Value *pair = map->as.items + i;
        if (inputd__is_text(&pair[0], key))
            return pair[1].type == VALUE_NIL ? NULL : &pair[1];
    }
    return NULL;
}

static const Value EMPTY = {VALUE_NIL, 0, {.bytes = ""}};

const Value *inputd__expect(const Value *value, ValueType type, bool *ok) {
    if (value && value->type == type)
        return value;
    *ok = false;
    return &EMPTY;
}

const Value *inputd__optional(const Value *map, const char *key, ValueType type, bool *ok) {
    const Value *value = inputd__field(map, key);
    return value ? inputd__expect(value, type, ok) : &EMPTY;
}

int64_t inputd__as_int(const Value *value, bool *ok) {
    if (value && value->type == VALUE_UNSIGNED && value->as.natural <= INT64_MAX)
        return (int64_t)value->as.natural;
    *ok = false;
    return 0;
}

double inputd__as_float(const Value *value, bool *ok) {
    switch (value ? value->type : VALUE_NIL) {
    case VALUE_FLOAT:
        return value->as.real;
    case VALUE_UNSIGNED:
        return (double)value->as.natural;
    case VALUE_NEGATIVE:
        return (double)value->as.negative;
    default:
        *ok = false;
        return 0;
    }
}

bool inputd__as_bool(const Value *value, bool *ok) {
    value = inputd__expect(value, VALUE_BOOL, ok);
    return value->type == VALUE_BOOL && value->as.truth;
}
