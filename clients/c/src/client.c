#include "client.h"

#include <stdlib.h>
#include <string.h>

#include "environment.h"
#include "sending.h"
#include "text.h"

#define LINGER_NS SECOND_NS
#define UNPOLLED_NS (3 * SECOND_NS)

static int64_t deadline_after(int timeout_ms) {
    return timeout_ms < 0 ? INT64_MAX : inputd__now_ns() + timeout_ms * MILLISECOND_NS;
}

/* Runs the link at least once, and until the condition holds. False if the time ran out. */
static bool run_until(Link *link, bool (*condition)(const Link *), int64_t deadline_ns) {
    for (;;) {
        inputd__run_link(link);
        if (condition(link))
            return true;
        if (link->ran_ns >= deadline_ns)
            return false;
        inputd__rest(link, deadline_ns);
    }
}

/* A snapshot too large for the inbox is finished by the first polls. */
static bool has_joined(const Link *link) {
    return link->has_been_ready || inputd__link_is_full(link);
}

static bool has_answer(const Link *link) {
    return has_joined(link) || link->refusal != INPUTD_PENDING;
}

static inputd_status join(Link *link, int64_t deadline_ns) {
    inputd_status status = INPUTD_UNREACHABLE;
    link->ran_ns = inputd__now_ns();
    for (;;) {
        link->refusal = INPUTD_PENDING;
        if (!run_until(link, has_answer, deadline_ns))
            return status;
        if (has_joined(link))
            return INPUTD_OK;
        status = link->refusal;
        if (status != INPUTD_REFUSED_OWNED && status != INPUTD_REFUSED_FULL)
            return status;
        deadline_ns = least(deadline_ns, link->ran_ns + TAKEOVER_NS);
    }
}

static void destroy(inputd_client *client) {
    Link *link = &client->link;
    if (link->state != LINK_DOWN && !is_forked(client))
        inputd__leave(&link->connection, link->udp);
    if (link->udp)
        inputd__close_socket(link->udp);
    free(link->config.map);
    free(link->legends);
    free(client);
}

static inputd_client *create(const inputd_options *options) {
    size_t player_count = options->watch && options->player == INPUTD_ANY_PLAYER ? MAX_PLAYERS : 1;
    inputd_client *client = calloc(1, sizeof *client + player_count * sizeof(inputd_player));
    LegendPair *legends = inputd__allocate_legends(player_count);
    if (!client || !legends) {
        free(client);
        free(legends);
        return NULL;
    }
    Link *link = &client->link;
    link->watch = options->watch;
    link->wants_sync = options->sync;
    link->player = options->player;
    link->legends = legends;
    link->legend_count = client->view.player_count = player_count;
    client->view.players = client->players;
    client->knows_game = options->size > offsetof(inputd_options, config);
    return client;
}

static inputd_status open_link(Link *link, const inputd_options *options) {
    int64_t deadline_ns = deadline_after(options->timeout_ms);
    if (options->player < 0)
        return INPUTD_REFUSED_PLAYER;
    inputd_status status = inputd__find_key(options->key, &link->key);
    if (status == INPUTD_OK)
        status = inputd__load_config(options, &link->config, link->rejection);
    if (status == INPUTD_OK)
        status =
            inputd__open_socket(inputd__find_address(options->address), deadline_ns, &link->udp);
    return status == INPUTD_OK ? join(link, deadline_ns) : status;
}

static void show_legends(Link *link) {
    for (size_t i = 0; i < link->legend_count; i++)
        inputd__show_legend(&link->legends[i]);
}

static void seat_players(inputd_client *client) {
    for (size_t i = 0; i < client->view.player_count; i++) {
        client->players[i].world = &client->view.world;
        client->players[i].legend = &client->link.legends[i].shown;
        client->players[i].number = inputd__followed_player(&client->link, i);
    }
}

/* A program that was built with an earlier header has fewer fields, and the rest keep their
 * defaults. Its size counts the padding at its end, so a new field must start beyond that. */
static bool read_options(const inputd_options *given, inputd_options *options) {
    size_t first_release_size = offsetof(inputd_options, sync);
    if (given && given->size < first_release_size)
        return false;
    if (given)
        memcpy(options, given, given->size < sizeof *options ? given->size : sizeof *options);
    return true;
}

static inputd_status fail(const inputd_options *options, inputd_status status, const char *cause) {
    if (options->error && options->error_size)
        inputd__copy_text(options->error, options->error_size,
                          *cause ? cause : inputd_status_text(status));
    return status;
}

inputd_status inputd_connect(inputd_client **connected, const inputd_options *given) {
    inputd_options options = INPUTD_OPTIONS_INIT;
    *connected = NULL;
    if (!read_options(given, &options))
        return INPUTD_BAD_ARGUMENT;
    inputd_client *client = create(&options);
    if (!client)
        return fail(&options, INPUTD_SYSTEM_ERROR, "");
    inputd_status status = open_link(&client->link, &options);
    if (status != INPUTD_OK) {
        fail(&options, status, client->link.rejection);
        destroy(client);
        return status;
    }
    seat_players(client);
    show_legends(&client->link);
    inputd__open_view(&client->view, &client->link.inbox, &client->link.pool);
    client->polled_ns = client->link.ran_ns;
    *connected = client;
    return INPUTD_OK;
}

static bool is_flushed(const Link *link) {
    return link->state == LINK_DOWN || !link->connection.unacknowledged;
}

void inputd_close(inputd_client *client) {
    if (!client)
        return;
    inputd__queue_motion(&client->link);
    if (!is_flushed(&client->link))
        run_until(&client->link, is_flushed, inputd__now_ns() + LINGER_NS);
    destroy(client);
}

bool inputd_is_connected(const inputd_client *client) {
    return client->link.state == LINK_OPEN && client->link.session.ready && !is_forked(client);
}

bool inputd_is_synced(const inputd_client *client) {
    const Polled *frame = inputd__frame(&client->link);
    return frame && frame->leads && inputd_is_connected(client);
}

bool inputd_has_game(const inputd_client *client) {
    return client->link.has_game;
}

/* An earlier program might index by the type, or take an axis for an action. */
static bool is_too_new(const inputd_client *client, const inputd_line *line) {
    return !client->knows_game && (line->type > INPUTD_LINE_REFUSED || line->axis);
}

const inputd_line *inputd_poll(inputd_client *client) {
    View *view = &client->view;
    Link *link = &client->link;
    if (!client->polling) {
        inputd__begin_poll(view);
        inputd__run_link_for_poll(link);
        show_legends(link);
        client->polled_ns = link->ran_ns;
    }
    bool was_listening = inputd_listening(client->players) != NULL;
    const inputd_line *line;
    do
        line = inputd__next_line(view, &link->inbox, &link->pool);
    while (line && is_too_new(client, line));
    /* That gap may hide the end of a listen. If it does not, the daemon still listens. */
    if (was_listening && line && line->type == INPUTD_LINE_GAP && !strcmp(line->reason, "unpolled"))
        inputd_listen(client, NULL, INPUTD_NOW);
    client->polling = line != NULL;
    if (!line && link->session.welcomed) {
        const Polled *frame = inputd__frame(link);
        view->world.tick = most(view->world.tick, frame ? frame->tick : inputd__current_tick(link));
    }
    return line;
}

void inputd_keep_alive(inputd_client *client) {
    Link *link = &client->link;
    inputd__run_link(link);
    bool is_late = link->ran_ns - client->polled_ns > UNPOLLED_NS || inputd__link_is_full(link);
    /* Under a stepped clock no line grows old, and a full inbox makes the ticks wait. */
    if (is_late && !link->stepped && !client->polling)
        inputd__skip_lines(&client->view, &link->inbox, &link->pool);
}

static bool has_news(const Link *link) {
    for (size_t i = 0; i < link->legend_count; i++)
        if (link->legends[i].differ)
            return true;
    return !inputd__inbox_is_empty(&link->inbox);
}

bool inputd_wait(inputd_client *client, int timeout_ms) {
    /* Without running the link, so that lines which nobody polls cannot grow old unnoticed. */
    if (has_news(&client->link) || client->view.skipped.stage != SKIPPED_NOTHING)
        return true;
    if (is_forked(client))
        return false;
    return run_until(&client->link, has_news, deadline_after(timeout_ms));
}

static bool has_stepped(const Link *link) {
    return link->session.stepped_tick >= link->session.allowed_tick;
}

static bool step_is_over(const Link *link) {
    return has_stepped(link) || inputd__link_is_full(link);
}

inputd_status inputd_step(inputd_client *client, int64_t ticks, int timeout_ms) {
    Link *link = &client->link;
    Session *session = &link->session;
    uint64_t welcomes = link->welcomes;
    int64_t from = most(session->allowed_tick, session->stepped_tick);
    if (is_forked(client))
        return INPUTD_FORKED;
    if (!link->stepped)
        return INPUTD_NOT_STEPPED;
    if (!session->welcomed)
        return INPUTD_DISCONNECTED;
    if (ticks < 0 || ticks > MAX_STEPPED_SECONDS * link->tick_hz - from)
        return INPUTD_BAD_ARGUMENT;
    if (ticks > 0) {
        inputd_status status =
            inputd__request(link, &(Request){.type = REQUEST_STEP, .number = from + ticks});
        if (status != INPUTD_OK)
            return status;
        session->allowed_tick = from + ticks;
    }
    if (!inputd__link_is_full(link))
        run_until(link, step_is_over, deadline_after(timeout_ms));
    if (!session->welcomed || link->welcomes != welcomes)
        return INPUTD_DISCONNECTED;
    return has_stepped(link) ? INPUTD_OK : INPUTD_PENDING;
}

const inputd_player *inputd_get_player(const inputd_client *client, int number) {
    return inputd__find_player(&client->view,
                               number == INPUTD_ANY_PLAYER ? client->link.player : number);
}

const char *inputd_name(const inputd_client *client, inputd_names names, size_t index) {
    return inputd__table_name(&client->view.world.table, names, index);
}

int inputd_tick_hz(const inputd_client *client) {
    return (int)client->view.world.table.tick_hz;
}

int64_t inputd_tick(const inputd_client *client) {
    return client->view.world.tick;
}

int64_t inputd_time_ns(const inputd_client *client) {
    const Connection *connection = &client->link.connection;
    int64_t on_the_way_ns = connection->newest.running ? inputd_round_trip_ns(client) / 2 : 0;
    return inputd__game_time_ns(connection, inputd__now_ns()) + on_the_way_ns;
}

int64_t inputd_round_trip_ns(const inputd_client *client) {
    return client->link.connection.newest.round_trip_ns;
}
