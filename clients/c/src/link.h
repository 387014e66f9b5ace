/* Keeps a connection to the daemon, through silences and restarts, and fills the inbox. */
#ifndef INPUTD_LINK_H
#define INPUTD_LINK_H

#include "config.h"
#include "inbox.h"
#include "lasting.h"
#include "legend.h"
#include "message.h"
#include "sync.h"

/* A game that has just died, or its own last connection, still owns the player for a while. */
#define TAKEOVER_NS (1500 * MILLISECOND_NS)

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
    Sync sync;
    inputd_vector mouse, gyro; /* summed, and not yet queued */
    int64_t move_due_ns;
} Session;

typedef struct {
    Socket *udp;
    Key key;
    bool watch, wants_sync;
    int player;
    Config config;
    LegendPair *legends; /* of the one player followed, or of all */
    size_t legend_count;

    LinkState state;
    Attempt attempt;
    Session session;
    inputd_status refusal;     /* the latest, or INPUTD_PENDING */
    int64_t tell_owned_ns;     /* when "owned" will have lasted too long, or 0 */
    char rejection[TEXT_SIZE]; /* why the config was not taken, until it is */
    int64_t ran_ns, tick_hz, epoch;
    uint64_t welcomes;
    bool stepped, has_game; /* of the latest daemon */
    bool has_been_ready;

    Connection connection;
    Joiner joiner;
    Lasting lasting;
    Inbox inbox;
    Message message;
    ValuePool pool;
    uint8_t packed[MAX_PACKED_BYTES]; /* the request being queued */
} Link;

/* Reads the socket, runs the timers and sends what is due. Never blocks. */
void inputd__run_link(Link *link);

/* Runs it for a poll. With sync, that tells the daemon and waits briefly for the frame's tick. */
void inputd__run_link_for_poll(Link *link);

/* Until there may be more to do, or the deadline. */
void inputd__rest(Link *link, int64_t deadline_ns);

bool inputd__link_is_full(const Link *link);

/* The number of the player at that index, of the one or of all that it follows. */
int inputd__followed_player(const Link *link, size_t index);

/* The answer to the latest poll, or NULL while the client goes by the clock. */
const Polled *inputd__frame(const Link *link);

/* By the clock, also with sync. */
int64_t inputd__current_tick(const Link *link);

#endif
