/* The commands whose effect lasts, which a new connection must be given again.
 * This follows "Lasting commands" in protocol/SPEC.md, rule for rule. */
#ifndef INPUTD_LASTING_H
#define INPUTD_LASTING_H

#include "connection.h"
#include "request.h"

enum { MAX_KEPT_COMMANDS = 1024, KEPT_BYTES = 40 * 1024 };

/* Later than any tick, and beyond any stream. */
#define UNKNOWN INT64_MAX

typedef struct {
    RequestType subject; /* with the name */
    char name[NAME_SIZE];
    bool is_listen;
    int64_t at_tick;
    int64_t end;        /* of its frame, in this connection's stream */
    int64_t tick;       /* the latest on which it can take effect, once it is acknowledged */
    size_t start, size; /* in `frames`, where it has no at_tick */
} Kept;

/* In the order in which they take effect. */
typedef struct {
    Kept kept[MAX_KEPT_COMMANDS];
    size_t count, size;
    int64_t reload_tick; /* of this connection's last table line */
    uint8_t frames[KEPT_BYTES];
} Lasting;

bool inputd__lasts(const Request *request);

/* `end` is the length of the stream with the request in it, or UNKNOWN if it is not sent.
 * False if there is no room. */
bool inputd__note_request(Lasting *lasting, const Request *request, int64_t end);

/* The daemon had so much of the stream when this was the last tick that had run. */
void inputd__note_down(Lasting *lasting, int64_t ack, int64_t tick);

void inputd__note_rebound(Lasting *lasting, const inputd_line *rebound);

/* The connection's outbox must be empty. */
void inputd__give_again(Lasting *lasting, Connection *connection, bool has_restarted);

#endif
