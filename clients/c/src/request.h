/* Requests to the daemon. */
#ifndef INPUTD_REQUEST_H
#define INPUTD_REQUEST_H

#include "inputd.h"
#include "spec.h"

enum { MAX_REQUEST_BYTES = 2048, AT_TICK_BYTES = 17 };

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
    REQUEST_POLL
} RequestType;

typedef struct {
    RequestType type;
    const char *name; /* of the flag, context or action, or NULL */
    int64_t number;   /* the switch, id, ticks, tick, or count of polls */
    const char *const *bindings;
    size_t binding_count;
    int64_t at_tick;
    int64_t clock_ns; /* of a poll */
} Request;

typedef struct {
    size_t size;
    uint8_t bytes[MAX_REQUEST_BYTES];
} RequestFrame;

/* False if it is too long. */
bool inputd__write_request(const Request *request, RequestFrame *frame);

/* To a frame that has none. False if that makes it too long. */
bool inputd__add_at_tick(RequestFrame *frame, int64_t at_tick);

#endif
