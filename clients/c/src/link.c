#include "link.h"

#include <string.h>

#include "sending.h"
#include "text.h"

#define RETRY_NS (100 * MILLISECOND_NS)
#define SILENCE_NS (500 * MILLISECOND_NS)
#define AFTER_GOODBYE_NS (500 * MILLISECOND_NS)
#define AFTER_REJECTION_NS SECOND_NS
#define FROZEN_NS (3 * SECOND_NS)
#define FORGOTTEN_NS (5 * SECOND_NS)

enum { MAX_DATAGRAMS_A_RUN = 2048 }; /* so that a flood cannot hold up the game */

int64_t inputd__current_tick(const Link *link) {
    return inputd__tick_at(link->tick_hz, inputd__game_time_ns(&link->connection, link->ran_ns));
}

/* How much has arrived of messages that are not yet whole, and that the inbox may have to take. */
static size_t count_coming_bytes(const Link *link) {
    return link->connection.buffered + (size_t)least((int64_t)link->joiner.size, MAX_FRAME_BYTES);
}

bool inputd__link_is_full(const Link *link) {
    return !inputd__inbox_has_room(&link->inbox, count_coming_bytes(link));
}

int inputd__followed_player(const Link *link, size_t index) {
    return link->player >= 1 && link->player <= MAX_PLAYERS ? link->player : (int)index + 1;
}

const Polled *inputd__frame(const Link *link) {
    return link->state == LINK_OPEN ? inputd__trusted_answer(&link->session.sync) : NULL;
}

static void post(Link *link, EntryType type, const uint8_t *message, size_t size) {
    Entry entry = {type, (uint32_t)size, inputd__current_tick(link)};
    inputd__inbox_add(&link->inbox, entry, message);
}

/* A line for the game's log. While connecting, the status says it. */
static void tell(Link *link, const char *text) {
    size_t size = strlen(text) + 1;
    if (link->has_been_ready &&
        inputd__inbox_has_room(&link->inbox, count_coming_bytes(link) + size))
        post(link, ENTRY_REFUSAL, (const uint8_t *)text, size);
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
    link->joiner.size = 0;
}

static void leave(Link *link, int64_t return_in_ns) {
    inputd__leave(&link->connection, link->udp);
    drop_connection(link);
    restart_attempt(link, return_in_ns);
}

static void receive_rejection(Link *link, const char *text) {
    char cause[TEXT_SIZE];
    inputd__copy_text(cause, sizeof cause, text);
    leave(link, AFTER_REJECTION_NS);
    link->refusal = INPUTD_REFUSED_CONFIG;
    if (strcmp(cause, link->rejection) != 0)
        tell(link, cause);
    strcpy(link->rejection, cause);
}

static void receive_welcome(Link *link, const Message *welcome, const uint8_t *map, size_t size) {
    bool has_game = welcome->features & FEATURE_GAME, has_restarted = welcome->epoch != link->epoch;
    if (link->config.map && !has_game) {
        receive_rejection(link, "a game's own config needs a later daemon, which has the feature "
                                "`game`; update inputd and restart it");
        return;
    }
    link->session.welcomed = true;
    link->session.stepped_tick = link->session.allowed_tick = welcome->line.tick;
    if (link->wants_sync && welcome->features & FEATURE_SYNC && !welcome->stepped)
        inputd__start_sync(&link->session.sync);
    for (size_t i = 0; link->has_game && !has_game && i < link->legend_count; i++) {
        inputd__clear_legend(&link->legends[i].arrived);
        link->legends[i].differ = true;
    }
    link->rejection[0] = '\0';
    link->epoch = welcome->epoch;
    link->welcomes++;
    link->stepped = welcome->stepped;
    link->has_game = has_game;
    link->tick_hz = welcome->table.tick_hz;
    if (!link->watch && link->player == INPUTD_ANY_PLAYER && welcome->line.player != ABSENT)
        link->player = welcome->line.player;
    post(link, ENTRY_MESSAGE, map, size);
    if (!inputd__give_again(&link->lasting, &link->connection, has_restarted, has_game))
        tell(link, "some of the game's settings are not sent again: they need a later daemon, "
                   "which has the feature `game`; update inputd and restart it");
}

static void receive_line(Link *link, const inputd_line *line) {
    if (line->type == INPUTD_LINE_GOODBYE)
        leave(link, AFTER_GOODBYE_NS);
    if (line->type == INPUTD_LINE_TABLE)
        link->lasting.reload_tick = line->tick;
    if (line->type == INPUTD_LINE_REBOUND && !link->has_game)
        inputd__note_rebound(&link->lasting, line);
}

static void receive_legend(Link *link, const Message *legend) {
    for (size_t i = 0; i < link->legend_count; i++) {
        if (legend->players >> (inputd__followed_player(link, i) - 1) & 1) {
            inputd__apply_legend(&link->legends[i].arrived, &legend->contents);
            link->legends[i].differ = true;
        }
    }
}

static void receive_message(Link *link, const uint8_t *map, size_t size) {
    const Message *message = &link->message;
    bool is_verdict = message->type == MESSAGE_WELCOME || message->type == MESSAGE_REJECTED;
    if (link->session.welcomed == is_verdict)
        return; /* a stream has one, and it comes first */
    switch (message->type) {
    case MESSAGE_WELCOME:
        receive_welcome(link, message, map, size);
        break;
    case MESSAGE_REJECTED:
        receive_rejection(link, message->line.reason);
        break;
    case MESSAGE_LINE:
        post(link, ENTRY_MESSAGE, map, size);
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
    case MESSAGE_LEGEND:
        receive_legend(link, message);
        break;
    case MESSAGE_SETTLED:
        inputd__note_settled(&link->lasting, message->ack, message->line.tick, &message->contents);
        break;
    case MESSAGE_PART: /* as the whole of other parts, it is malformed */
        break;
    }
}

static void receive_frame(Link *link, const uint8_t *map, size_t size) {
    Message *message = &link->message;
    if (!inputd__read_message(&link->pool, map, size, message))
        return;
    if (message->type == MESSAGE_PART) {
        map = inputd__join(&link->joiner, &message->contents, message->is_last, &size);
        if (!map || !inputd__read_message(&link->pool, map, size, message))
            return;
    }
    receive_message(link, map, size);
}

static void receive_down(Link *link, const Down *down) {
    if (!inputd__accept_down(&link->connection, down, link->ran_ns))
        return;
    if (link->state == LINK_SILENT && link->session.welcomed)
        post(link, ENTRY_REOPENING, NULL, 0);
    link->state = LINK_OPEN;
    link->refusal = INPUTD_PENDING;
    link->tell_owned_ns = 0;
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

/* On a reconnect the owner is as a rule this game's own last connection, which is about to give
 * way: a daemon that was frozen has not yet seen it be silent. */
static bool may_pass(Link *link, inputd_status refusal) {
    if (refusal != INPUTD_REFUSED_OWNED || !link->has_been_ready) {
        link->tell_owned_ns = 0;
        return false;
    }
    if (!link->tell_owned_ns)
        link->tell_owned_ns = link->ran_ns + TAKEOVER_NS;
    return link->ran_ns < link->tell_owned_ns;
}

static void receive_refusal(Link *link, inputd_status refusal) {
    restart_attempt(link, RETRY_NS);
    if (refusal == INPUTD_PENDING || refusal == link->refusal || may_pass(link, refusal))
        return;
    link->refusal = refusal;
    tell(link, inputd_status_text(refusal));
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
        if (link->config.map)
            inputd__queue_map(&link->connection, link->config.map, link->config.size);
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
    Wishes wishes = {link->watch, link->player, true, link->config.map != NULL};
    if (identity->cookie.size)
        inputd__write_join(&datagram, identity, wishes, resume);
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

    inputd__queue_due_motion(link, now_ns);
    if (link->state == LINK_OPEN)
        inputd__flush(&link->connection, link->udp, now_ns);
    else if (now_ns >= link->attempt.send_at_ns)
        advance_attempt(link);
}

static int64_t next_due_ns(const Link *link) {
    const Connection *connection = &link->connection;
    if (link->state != LINK_OPEN)
        return link->attempt.send_at_ns;
    return least(least(connection->heard_ns + SILENCE_NS, inputd__motion_due_ns(link)),
                 connection->unacknowledged ? connection->resend_at_ns : INT64_MAX);
}

void inputd__rest(Link *link, int64_t deadline_ns) {
    inputd__sleep(link->udp, least(next_due_ns(link), deadline_ns) - inputd__now_ns());
}

static bool ask_for_frame(Link *link, int64_t now_ns) {
    Sync *sync = &link->session.sync;
    Request poll = {.type = REQUEST_POLL, .number = sync->number + 1, .second_number = now_ns};
    if (link->state != LINK_OPEN || !inputd__may_ask(sync, now_ns) ||
        inputd__queue_request(link, &poll) != INPUTD_OK)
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
    /* Queued first, so that one datagram has both the requests and the acknowledgement. */
    inputd__queue_motion(link);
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
