/* The limits of protocol/SPEC.md, and its units. */
#ifndef INPUTD_SPEC_H
#define INPUTD_SPEC_H

#include <stdbool.h>
#include <stdint.h>

#define MILLISECOND_NS INT64_C(1000000)
#define SECOND_NS INT64_C(1000000000)
#define MAX_STEPPED_SECONDS (INT64_C(100) * 365 * 24 * 3600)
#define MAX_DEADZONE 0.9
#define ABSENT (-1)

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum {
    MAX_DATAGRAM_BYTES = 1200,
    MAX_PIECE_BYTES = 1024,
    WINDOW_BYTES = 32 * 1024, /* of a stream, sent and not yet acknowledged */
    MAX_COOKIE_BYTES = 64,
    MAX_FRAME_BYTES = 65535,
    MAX_JOINED_BYTES = 1024 * 1024,
    MAX_SAVED_BYTES = 256 * 1024,
    LENGTH_BYTES = 2,
    MAX_ITEMS = 4096,
    MAX_PLAYERS = 64,
    MAX_TICK_HZ = 1000,
    MAX_ACTIONS = 256,
    MAX_AXES = 16,
    MAX_FLAGS = 64,
    MAX_CONTEXTS = 32,
    MAX_MOTION = 1000000,
    MAX_TIME_SCALE = 4,
    MAX_AXIS_SCALE = 1000,
    MAX_RUMBLE_SECONDS = 30,
    MAX_CANCEL_CONTROLS = 16,
    MAX_LABEL_BYTES = 24,
    TICK_PARTS = 256,
    NAME_SIZE = 32 + 1,
    SIDE_NAME_SIZE = NAME_SIZE + sizeof ".negative" - 1,
    TEXT_SIZE = 1000 * 4 + 1,
    PAD_NAME_SIZE = 256 * 4 + 1
};

static inline int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t most(int64_t a, int64_t b) {
    return a > b ? a : b;
}

/* NaN is within no range. */
static inline bool is_within(double number, double low, double high) {
    return number >= low && number <= high;
}

#endif
