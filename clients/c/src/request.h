/* Requests to the daemon. */
#ifndef INPUTD_REQUEST_H
#define INPUTD_REQUEST_H

#include "spec.h"
#include "writer.h"

/* The second is for saved bindings, with what stands around them. */
enum { MAX_REQUEST_BYTES = 2048, MAX_PACKED_BYTES = MAX_SAVED_BYTES + 64 };

typedef enum {
    REQUEST_FLAG,
    REQUEST_TRIGGER,
    REQUEST_FINISH,
    REQUEST_INTERRUPT,
    REQUEST_CLEAR,
    REQUEST_CAPTURE,
    REQUEST_CONTEXT,
    REQUEST_PAUSE,
    REQUEST_REBIND,
    REQUEST_LISTEN,
    REQUEST_STEP,
    REQUEST_POLL,
    /* From here on, they are of the feature `game`. */
    REQUEST_CONFIG,
    REQUEST_TUNE,
    REQUEST_LOAD_BINDINGS,
    REQUEST_TIME_SCALE,
    REQUEST_RUMBLE,
    REQUEST_INPUT,
    REQUEST_MOVE,
    REQUEST_FOCUS_LOST,
    REQUEST_KEY_LABELS,
    REQUEST_SEAT
} RequestType;

typedef struct {
    RequestType type;
    const char *name;      /* of the flag, context, action, axis, control or file, or NULL */
    int64_t number;        /* the switch, id, ticks, tick, count of polls, duration or first seat */
    int64_t second_number; /* a poll's clock, or the second seat */
    inputd_vector amounts; /* the time scale, the two motors, or motion */
    const char *const *texts; /* bindings, controls that cancel, or keys and labels in turn */
    const inputd_control *controls;
    size_t count;     /* of either */
    const char *data; /* a config, or saved bindings */
    size_t data_size;
    bool axis, keep, swap;
    unsigned tuned; /* which fields of the tuning are given */
    inputd_tuning tuning;
    int64_t at_tick;
} Request;

/* The map has overflowed if it is too long. */
Writer inputd__write_request(const Request *request, uint8_t *bytes, size_t capacity);

/* To a map that has none. */
void inputd__add_at_tick(Writer *map, int64_t at_tick);

/* Whether a daemon without that feature would refuse it, or worse, misread it. */
bool inputd__needs_game(const Request *request);

#endif
