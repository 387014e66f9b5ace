/* The commands whose effect lasts, which a new connection must be given again.
 * This follows "Lasting commands" in protocol/SPEC.md, rule for rule. */
#ifndef INPUTD_LASTING_H
#define INPUTD_LASTING_H

#include "parts.h"
#include "request.h"

/* There is room for the settled bindings, for a load that is not yet settled, and for the rest. */
enum { MAX_KEPT_COMMANDS = 1024, KEPT_BYTES = 2 * MAX_PACKED_BYTES + 40 * 1024 };

/* Later than any tick, and beyond any stream. */
#define UNKNOWN INT64_MAX

typedef struct {
    RequestType subject; /* with the name. All about bindings is REQUEST_REBIND */
    char name[SIDE_NAME_SIZE];
    bool is_listen, needs_game;
    int64_t at_tick, sent_tick; /* the second is the at_tick that it went with */
    int64_t end;                /* of its frame, in this connection's stream */
    int64_t tick;       /* the latest on which it can take effect, once it is acknowledged */
    size_t start, size; /* in `maps`, where it has no at_tick */
} Kept;

/* In the order in which they take effect. */
typedef struct {
    Kept kept[MAX_KEPT_COMMANDS];
    size_t count, size;
    int64_t reload_tick; /* of this connection's last table line */
    uint8_t maps[KEPT_BYTES];
    uint8_t packed[MAX_PACKED_BYTES]; /* the one being worked on */
} Lasting;

bool inputd__lasts(const Request *request);

/* Takes one that lasts, or a listen with a name. False if there is no room. */
bool inputd__keep(Lasting *lasting, const Request *request);
/* The one just kept has been queued, and the stream is now so long. */
void inputd__note_sent(Lasting *lasting, int64_t end);

/* The daemon had so much of the stream when this was the last tick that had run. */
void inputd__note_down(Lasting *lasting, int64_t ack, int64_t tick);

/* The text stands for the commands about bindings in so much of the stream, up to that tick. */
void inputd__note_settled(Lasting *lasting, int64_t ack, int64_t tick, const Value *text);
/* In place of that, for a daemon without the feature `game`. */
void inputd__note_rebound(Lasting *lasting, const inputd_line *rebound);

/* False if some were left out, since the daemon lacks the feature `game`. */
bool inputd__give_again(Lasting *lasting, Connection *connection, bool has_restarted,
                        bool has_game);

#endif
