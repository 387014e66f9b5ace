/* Reads msgpack into a tree, in memory that the caller supplies. */
#ifndef INPUTD_VALUE_H
#define INPUTD_VALUE_H

#include <stdbool.h>
#include <stddef.h>

#include "spec.h"

typedef enum {
    VALUE_NIL,
    VALUE_BOOL,
    VALUE_UNSIGNED,
    VALUE_NEGATIVE,
    VALUE_FLOAT,
    VALUE_STR,
    VALUE_BIN,
    VALUE_ARRAY,
    VALUE_MAP
} ValueType;

typedef struct Value {
    ValueType type;
    uint32_t size; /* in bytes or items; a map's items are its keys and values in turn */
    union {
        bool truth;
        uint64_t natural;
        int64_t negative;
        double real;
        const char *bytes;
        struct Value *items;
    } as;
} Value;

/* Every value takes a byte at least, so a frame cannot hold more than this. Nor does a legend,
 * at a score or so for each action. */
typedef struct {
    size_t used;
    Value values[MAX_FRAME_BYTES];
} ValuePool;

/* True if the bytes are exactly one map. It points into them, and lasts until the pool's next use.
 */
bool inputd__parse_map(ValuePool *pool, const uint8_t *bytes, size_t size, Value *map);

/* NULL if the key is absent or nil. */
const Value *inputd__field(const Value *map, const char *key);

bool inputd__is_text(const Value *value, const char *text);

/* These take NULL too. Given anything of the wrong type they clear *ok and give a harmless value,
 * so that a caller reads all its fields and checks once. */
const Value *inputd__expect(const Value *value, ValueType type, bool *ok);
/* A field that is empty if it is absent. */
const Value *inputd__optional(const Value *map, const char *key, ValueType type, bool *ok);
int64_t inputd__as_int(const Value *value, bool *ok);
double inputd__as_float(const Value *value, bool *ok);
bool inputd__as_bool(const Value *value, bool *ok);

#endif
