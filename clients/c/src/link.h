/* Keeps a connection to the daemon, through silences and restarts, and fills the inbox. */
#ifndef INPUTD_LINK_H
#define INPUTD_LINK_H

#include "connection.h"
#include "inbox.h"
#include "lasting.h"
#include "message.h"
#include "sync.h"

typedef enum { LINK_DOWN, LINK_OPEN, LINK_SILENT } LinkState;

/* Needed while the link is not open. */
typedef struct {
    bool has_id;
    Identity identity;
    int64_t send_at_ns;
} Attempt;

/* What the stream of the present connection has told so far. */
typedef struct {
    bool welcomed, ready;
    int64_t stepped_tick, allowed_tick;
    unsigned features;
    Sync sync;
} Session;

typedef struct {
    Socket *udp;
    Key key;
    bool watch, wants_sync;
    int player;

    LinkState state;
    Attempt attempt;
    Session session;
    inputd_status refusal; /* the latest, or INPUTD_PENDING */
    int64_t ran_ns, tick_hz, epoch;
    uint64_t welcomes;
    bool stepped, has_been_ready;

    Connection connection;
    Lasting lasting;
    Inbox inbox;
    Message message;
    ValuePool pool;
} Link;

/* Reads the socket, runs the timers and sends what is due. Never blocks. */
void inputd__run_link(Link *link);

/* Runs it for a poll. With sync, that tells the daemon and waits briefly for the frame's tick. */
void inputd__run_link_for_poll(Link *link);

/* Until there may be more to do, or the deadline. */
void inputd__rest(Link *link, int64_t deadline_ns);

inputd_status inputd__request(Link *link, const Request *request);

bool inputd__link_is_full(const Link *link);

/* Whether the daemon of the present connection does. */
bool inputd__offers(const Link *link, Feature feature);

/* The answer to the latest poll, or NULL while the client goes by the clock. */
const Polled *inputd__frame(const Link *link);

/* By the clock, also with sync. */
int64_t inputd__current_tick(const Link *link);

#endif
