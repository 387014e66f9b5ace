/* Requests to the daemon, and those of them that every new connection must hear again. */
#ifndef INPUTD_REQUEST_H
#define INPUTD_REQUEST_H

#include "inputd.h"
#include "spec.h"

enum { MAX_REQUEST_BYTES = 2048, SETTINGS_BYTES = 24576 };
enum { MAX_SETTINGS = 2 + MAX_FLAGS + MAX_ACTIONS };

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
    REQUEST_STEP
} RequestType;

typedef struct {
    RequestType type;
    const char *name; /* of the flag, context or action, or NULL */
    int64_t number;   /* the switch, id, ticks or tick */
    const char *const *bindings;
    size_t binding_count;
    int64_t at_tick;
} Request;

typedef struct {
    size_t size;
    uint8_t bytes[MAX_REQUEST_BYTES];
} RequestFrame;

typedef struct {
    RequestType type;
    char name[NAME_SIZE];
    size_t size;
} Setting;

/* `frames` holds the settings' requests end to end, in the order of `each`. */
typedef struct {
    Setting each[MAX_SETTINGS];
    size_t count, size;
    uint8_t frames[SETTINGS_BYTES];
} Settings;

/* False if it is too long. */
bool inputd__write_request(const Request *request, RequestFrame *frame);

bool inputd__is_setting(const Request *request);

bool inputd__has_rebind(const Settings *settings, const char *action);

/* In place of the last of its kind. False, with nothing changed, if there is no room. */
bool inputd__remember(Settings *settings, Request request);

#endif
