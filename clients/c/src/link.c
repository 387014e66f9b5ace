#include "link.h"

#define RETRY_NS (100 * MILLISECOND_NS)
#define SILENCE_NS (500 * MILLISECOND_NS)
#define AFTER_GOODBYE_NS (500 * MILLISECOND_NS)
#define FROZEN_NS (3 * SECOND_NS)
#define FORGOTTEN_NS (5 * SECOND_NS)

enum { MAX_DATAGRAMS_A_RUN = 2048 }; /* so that a flood cannot hold up the game */

int64_t inputd__current_tick(const Link *link) {
    return inputd__tick_at(link->tick_hz, inputd__game_time_ns(&link->connection, link->ran_ns));
}

bool inputd__link_is_full(const Link *link) {
    return !inputd__inbox_has_room(&link->inbox, link->connection.buffered);
}

bool inputd__offers(const Link *link, Feature feature) {
    return link->session.features & feature;
}

const Polled *inputd__frame(const Link *link) {
    return link->state == LINK_OPEN ? inputd__trusted_answer(&link->session.sync) : NULL;
}

static void post(Link *link, EntryType type, const uint8_t *message, size_t size) {
    Entry entry = {type, (uint32_t)size, inputd__current_tick(link)};
    inputd__inbox_add(&link->inbox, entry, message);
}

static void restart_attempt(Link *link, int64_t delay_ns) {
    link->attempt = (Attempt){.send_at_ns = link->ran_ns + delay_ns};
}

static void fall_silent(Link *link) {
    if (link->session.welcomed)
        post(link, ENTRY_SILENCE, NULL, 0);
    link->state = LINK_SILENT;
    restart_attempt(link, 0);
}

static void drop_connection(Link *link) {
    link->state = LINK_DOWN;
    link->session = (Session){0};
}

static void leave(Link *link, int64_t return_in_ns) {
    inputd__leave(&link->connection, link->udp);
    drop_connection(link);
    restart_attempt(link, return_in_ns);
}

static void receive_welcome(Link *link, const Message *welcome) {
    link->session.welcomed = true;
    link->session.stepped_tick = link->session.allowed_tick = welcome->line.tick;
    link->session.features = welcome->features;
    if (link->wants_sync && inputd__offers(link, FEATURE_SYNC) && !welcome->stepped)
        inputd__start_sync(&link->session.sync);
    inputd__give_again(&link->lasting, &link->connection, welcome->epoch != link->epoch);
    link->epoch = welcome->epoch;
    link->welcomes++;
    link->stepped = welcome->stepped;
    link->tick_hz = welcome->table.tick_hz;
    if (!link->watch && link->player == INPUTD_ANY_PLAYER && welcome->line.player != ABSENT)
        link->player = welcome->line.player;
}

static void receive_line(Link *link, const inputd_line *line) {
    if (line->type == INPUTD_LINE_GOODBYE)
        leave(link, AFTER_GOODBYE_NS);
    if (line->type == INPUTD_LINE_TABLE)
        link->lasting.reload_tick = line->tick;
    if (line->type == INPUTD_LINE_REBOUND)
        inputd__note_rebound(&link->lasting, line);
}

static void receive_frame(Link *link, const uint8_t *frame, size_t size) {
    const Message *message = &link->message;
    if (!inputd__read_message(&link->pool, frame, size, &link->message))
        return;
    if (link->session.welcomed == (message->type == MESSAGE_WELCOME))
        return; /* a stream has one welcome, and it comes first */
    switch (message->type) {
    case MESSAGE_WELCOME:
        receive_welcome(link, message);
        post(link, ENTRY_MESSAGE, frame, size);
        break;
    case MESSAGE_LINE:
        post(link, ENTRY_MESSAGE, frame, size);
        receive_line(link, &message->line);
        break;
    case MESSAGE_READY:
        link->session.ready = link->has_been_ready = true;
        break;
    case MESSAGE_STEPPED:
        link->session.stepped_tick = message->line.tick;
        break;
    case MESSAGE_POLLED:
        link->session.sync.answer = message->polled;
        break;
    }
}

static void receive_down(Link *link, const Down *down) {
    if (!inputd__accept_down(&link->connection, down, link->ran_ns))
        return;
    if (link->state == LINK_SILENT && link->session.welcomed)
        post(link, ENTRY_REOPENING, NULL, 0);
    link->state = LINK_OPEN;
    link->refusal = INPUTD_PENDING;
    if (link->session.welcomed)
        inputd__note_down(&link->lasting, link->connection.acknowledged_bytes,
                          inputd__current_tick(link));
    if (inputd__link_is_full(link))
        return; /* unacknowledged, it will come again */
    inputd__add_piece(&link->connection, &down->piece);
    const uint8_t *frame;
    size_t size;
    while (link->state == LINK_OPEN && (frame = inputd__pop_frame(&link->connection, &size)))
        receive_frame(link, frame, size);
}

static void receive_refusal(Link *link, inputd_status refusal) {
    restart_attempt(link, RETRY_NS);
    if (refusal == INPUTD_PENDING || refusal == link->refusal)
        return;
    link->refusal = refusal;
    if (link->has_been_ready && !inputd__link_is_full(link))
        post(link, ENTRY_REFUSAL, &(uint8_t){(uint8_t)refusal}, 1);
}

static void receive_answer(Link *link, const Received *answer) {
    Identity *identity = &link->attempt.identity;
    if (answer->kind == CHALLENGE) {
        identity->cookie = answer->cookie;
        identity->key = inputd__derive_key(&link->key, identity->id, &identity->cookie);
        link->attempt.send_at_ns = link->ran_ns;
    } else if (answer->kind == REFUSAL) {
        receive_refusal(link, answer->refusal);
    } else {
        drop_connection(link);
        inputd__start_connection(&link->connection, identity);
        receive_down(link, &answer->down);
    }
}

static void receive_datagram(Link *link, const Datagram *datagram) {
    Received received;
    if (link->state != LINK_DOWN &&
        inputd__read_datagram(&link->pool, &link->connection.identity, datagram, &received)) {
        if (received.kind == DOWN)
            receive_down(link, &received.down);
    } else if (link->state != LINK_OPEN && link->attempt.has_id &&
               inputd__read_datagram(&link->pool, &link->attempt.identity, datagram, &received)) {
        receive_answer(link, &received);
    }
}

static void advance_attempt(Link *link) {
    Attempt *attempt = &link->attempt;
    Identity *identity = &attempt->identity;
    if (inputd__renew_socket(link->udp))
        restart_attempt(link, 0); /* a cookie holds for one address only */
    attempt->send_at_ns = link->ran_ns + RETRY_NS;
    if (!attempt->has_id) {
        attempt->has_id = inputd__random_id(&identity->id);
        if (!attempt->has_id) {
            link->refusal = INPUTD_SYSTEM_ERROR;
            return;
        }
        identity->key = inputd__derive_key(&link->key, identity->id, &identity->cookie);
    }
    Datagram datagram;
    const Identity *resume = link->state == LINK_SILENT ? &link->connection.identity : NULL;
    if (identity->cookie.size)
        inputd__write_join(&datagram, identity, link->watch, link->player, resume);
    else
        inputd__write_hello(&datagram, identity);
    inputd__send(link->udp, &datagram);
}

/* Whatever waits, in the socket or in the inbox, is old presses. */
static void thaw(Link *link) {
    if (link->state != LINK_DOWN && !link->stepped)
        link->inbox.stale_end = link->inbox.end;
    if (link->state == LINK_OPEN)
        fall_silent(link);
    if (link->state == LINK_SILENT)
        leave(link, 0);
    restart_attempt(link, 0);
}

/* In a forked child, where the socket, the player and the presses are still the parent's. */
static void disown(Link *link) {
    link->inbox.stale_end = link->inbox.end;
    if (link->state == LINK_OPEN)
        fall_silent(link);
    drop_connection(link);
}

void inputd__run_link(Link *link) {
    if (inputd__is_inherited(link->udp)) {
        disown(link);
        return;
    }
    int64_t now_ns = inputd__now_ns();
    bool was_frozen = now_ns - link->ran_ns >= (link->stepped ? FORGOTTEN_NS : FROZEN_NS);
    link->ran_ns = now_ns;
    if (was_frozen)
        thaw(link);

    Datagram datagram;
    for (int i = 0; i < MAX_DATAGRAMS_A_RUN && inputd__receive(link->udp, &datagram); i++)
        receive_datagram(link, &datagram);

    int64_t unheard_ns = now_ns - link->connection.heard_ns;
    if (link->state == LINK_OPEN && unheard_ns >= SILENCE_NS)
        fall_silent(link);
    if (link->state == LINK_SILENT && unheard_ns >= FORGOTTEN_NS)
        drop_connection(link);

    if (link->state == LINK_OPEN)
        inputd__flush(&link->connection, link->udp, now_ns);
    else if (now_ns >= link->attempt.send_at_ns)
        advance_attempt(link);
}

static int64_t next_due_ns(const Link *link) {
    const Connection *connection = &link->connection;
    if (link->state != LINK_OPEN)
        return link->attempt.send_at_ns;
    return least(connection->heard_ns + SILENCE_NS,
                 connection->unacknowledged ? connection->resend_at_ns : INT64_MAX);
}

void inputd__rest(Link *link, int64_t deadline_ns) {
    inputd__sleep(link->udp, least(next_due_ns(link), deadline_ns) - inputd__now_ns());
}

static inputd_status queue_request(Link *link, const Request *request) {
    Connection *connection = &link->connection;
    RequestFrame frame;
    if (!inputd__write_request(request, &frame))
        return INPUTD_NO_ROOM;
    if (!link->session.welcomed) {
        if (!inputd__lasts(request))
            return INPUTD_DISCONNECTED;
        return inputd__note_request(&link->lasting, request, UNKNOWN) ? INPUTD_OK : INPUTD_NO_ROOM;
    }
    int64_t end = inputd__stream_length(connection) + (int64_t)frame.size;
    if (connection->unacknowledged + frame.size > OUTBOX_BYTES ||
        !inputd__note_request(&link->lasting, request, end))
        return INPUTD_NO_ROOM;
    inputd__queue_bytes(connection, frame.bytes, frame.size);
    return INPUTD_OK;
}

inputd_status inputd__request(Link *link, const Request *request) {
    inputd_status status = queue_request(link, request);
    if (status == INPUTD_OK && link->state == LINK_OPEN && link->session.welcomed)
        inputd__flush(&link->connection, link->udp, inputd__now_ns());
    return status;
}

static bool ask_for_frame(Link *link, int64_t now_ns) {
    Sync *sync = &link->session.sync;
    Request poll = {.type = REQUEST_POLL, .number = sync->number + 1, .clock_ns = now_ns};
    if (link->state != LINK_OPEN || !inputd__may_ask(sync, now_ns) ||
        queue_request(link, &poll) != INPUTD_OK)
        return false;
    inputd__note_asked(sync, now_ns);
    return true;
}

/* Behind a full inbox no answer can come until the game has polled. */
static bool awaits_frame(const Link *link) {
    return link->state == LINK_OPEN && inputd__is_awaited(&link->session.sync) &&
           !inputd__link_is_full(link);
}

void inputd__run_link_for_poll(Link *link) {
    int64_t began_ns = inputd__now_ns(), until_ns = began_ns + MAX_POLL_WAIT_NS;
    /* Queued first, so that one datagram has both the request and the acknowledgement. */
    bool has_asked = ask_for_frame(link, began_ns);
    inputd__run_link(link);
    if (!has_asked)
        return;
    while (awaits_frame(link) && link->ran_ns < until_ns) {
        inputd__doze(link->udp, least(next_due_ns(link), until_ns) - inputd__now_ns());
        inputd__run_link(link);
    }
    inputd__note_waited(&link->session.sync, began_ns);
}
