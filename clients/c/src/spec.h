/* The limits of protocol/SPEC.md, and its units. */
#ifndef INPUTD_SPEC_H
#define INPUTD_SPEC_H

#include <stdint.h>

#define MILLISECOND_NS INT64_C(1000000)
#define SECOND_NS INT64_C(1000000000)
#define MAX_STEPPED_SECONDS (INT64_C(100) * 365 * 24 * 3600)
#define ABSENT (-1)

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum {
    MAX_DATAGRAM_BYTES = 1200,
    MAX_PIECE_BYTES = 1024,
    MAX_COOKIE_BYTES = 64,
    MAX_FRAME_BYTES = 65535,
    LENGTH_BYTES = 2,
    MAX_ITEMS = 4096,
    MAX_PLAYERS = 64,
    MAX_TICK_HZ = 1000,
    MAX_ACTIONS = 256,
    MAX_AXES = 16,
    MAX_FLAGS = 64,
    MAX_CONTEXTS = 32,
    NAME_SIZE = 32 + 1,
    PAD_NAME_SIZE = 256 * 4 + 1
};

static inline int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t most(int64_t a, int64_t b) {
    return a > b ? a : b;
}

#endif
