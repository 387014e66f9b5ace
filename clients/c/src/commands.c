#include <string.h>

#include "client.h"
#include "sending.h"
#include "text.h"

static bool is_from_window(const Request *request) {
    return request->type == REQUEST_INPUT || request->type == REQUEST_MOVE ||
           request->type == REQUEST_FOCUS_LOST;
}

inputd_status inputd__may_give(const inputd_client *client, const Request *request) {
    const Link *link = &client->link;
    if (is_forked(client))
        return INPUTD_FORKED;
    if (link->watch)
        return INPUTD_NOT_OWNER;
    if (request->at_tick < 0 || request->number < 0)
        return INPUTD_BAD_ARGUMENT;
    if (inputd__needs_game(request) && !link->has_game)
        return INPUTD_OLD_DAEMON;
    /* A game's ids and ticks are those of the stream that it has polled up to. */
    bool is_in_stream = link->session.welcomed &&
                        (client->view.seen.welcomes == link->welcomes || is_from_window(request));
    return is_in_stream || inputd__lasts(request) ? INPUTD_OK : INPUTD_DISCONNECTED;
}

inputd_status inputd__give(inputd_client *client, Request request) {
    inputd_status status = inputd__may_give(client, &request);
    if (client->view.seen.epoch != client->link.epoch)
        request.at_tick = INPUTD_NOW;
    return status == INPUTD_OK ? inputd__request(&client->link, &request) : status;
}

static bool knows(const inputd_client *client, inputd_names names, const char *name) {
    return inputd__is_known(&client->view.known, names, name);
}

static inputd_status give_named(inputd_client *client, inputd_names names, Request request) {
    return knows(client, names, request.name) ? inputd__give(client, request) : INPUTD_UNKNOWN_NAME;
}

/* Names the activation that the game has seen, so that a late command cannot hit its successor. */
static inputd_status give_to_activation(inputd_client *client, RequestType type, const char *action,
                                        int64_t at_tick) {
    const Activation *open = inputd__find_open(client->players, action);
    Request request = {.type = type, .name = action, .at_tick = at_tick};
    if (!knows(client, INPUTD_ACTIONS, action))
        return INPUTD_UNKNOWN_NAME;
    if (!open)
        return inputd__may_give(client, &request);
    request.number = open->id;
    return inputd__give(client, request);
}

inputd_status inputd_flag(inputd_client *client, const char *name, bool on, int64_t at_tick) {
    Request request = {.type = REQUEST_FLAG, .name = name, .number = on, .at_tick = at_tick};
    return give_named(client, INPUTD_FLAGS, request);
}

inputd_status inputd_trigger(inputd_client *client, const char *action, int64_t at_tick) {
    return give_to_activation(client, REQUEST_TRIGGER, action, at_tick);
}

inputd_status inputd_finish(inputd_client *client, const char *action, int64_t at_tick) {
    return give_to_activation(client, REQUEST_FINISH, action, at_tick);
}

inputd_status inputd_interrupt(inputd_client *client, const char *action, int64_t at_tick) {
    return give_to_activation(client, REQUEST_INTERRUPT, action, at_tick);
}

inputd_status inputd_clear(inputd_client *client, int64_t at_tick) {
    return inputd__give(client, (Request){.type = REQUEST_CLEAR, .at_tick = at_tick});
}

inputd_status inputd_capture(inputd_client *client, bool on, int64_t at_tick) {
    return inputd__give(client,
                        (Request){.type = REQUEST_CAPTURE, .number = on, .at_tick = at_tick});
}

inputd_status inputd_context(inputd_client *client, const char *name, int64_t at_tick) {
    Request request = {.type = REQUEST_CONTEXT, .name = name, .at_tick = at_tick};
    return give_named(client, INPUTD_CONTEXTS, request);
}

inputd_status inputd_pause(inputd_client *client, int64_t ticks, int64_t at_tick) {
    return inputd__give(client,
                        (Request){.type = REQUEST_PAUSE, .number = ticks, .at_tick = at_tick});
}

inputd_status inputd_time_scale(inputd_client *client, double scale, int64_t at_tick) {
    Request request = {.type = REQUEST_TIME_SCALE, .amounts.x = scale, .at_tick = at_tick};
    return is_within(scale, 0, MAX_TIME_SCALE) ? inputd__give(client, request)
                                               : INPUTD_BAD_ARGUMENT;
}

inputd_status inputd_rumble(inputd_client *client, double low, double high, double seconds,
                            int64_t at_tick) {
    Request request = {.type = REQUEST_RUMBLE, .amounts = {low, high}, .at_tick = at_tick};
    if (!is_within(low, 0, 1) || !is_within(high, 0, 1) ||
        !is_within(seconds, 0, MAX_RUMBLE_SECONDS))
        return INPUTD_BAD_ARGUMENT;
    /* Up to a millisecond, but first to the nearest microsecond, so that 0.1f is not 101 ms. */
    request.number = ((int64_t)(seconds * 1e6 + 0.5) + 999) / 1000;
    return inputd__give(client, request);
}

inputd_status inputd_seat(inputd_client *client, int from_seat, int to_seat) {
    Request request = {.type = REQUEST_SEAT, .number = from_seat, .second_number = to_seat};
    if (least(from_seat, to_seat) < 1 || most(from_seat, to_seat) > MAX_PLAYERS)
        return INPUTD_BAD_ARGUMENT;
    return inputd__give(client, request);
}

/* The name is an action's, unless there is none or the request says that it is an axis's. */
static inputd_status give_to_bindings(inputd_client *client, Request request) {
    const View *view = &client->view;
    request.axis |= !knows(client, INPUTD_ACTIONS, request.name);
    if (request.axis && !inputd__is_axis_or_side(&view->known, &view->world.table, request.name))
        return INPUTD_UNKNOWN_NAME;
    for (size_t i = 0; i < request.count; i++)
        if (!request.texts || !request.texts[i])
            return INPUTD_BAD_ARGUMENT;
    return inputd__give(client, request);
}

static inputd_status rebind(inputd_client *client, const char *name, bool is_axis,
                            const char *const *bindings, size_t count, int64_t at_tick) {
    Request request = {.type = REQUEST_REBIND,
                       .name = name,
                       .axis = is_axis,
                       .texts = bindings,
                       .count = bindings ? count : 0,
                       .at_tick = at_tick};
    return give_to_bindings(client, request);
}

inputd_status inputd_rebind(inputd_client *client, const char *action, const char *const *bindings,
                            size_t count, int64_t at_tick) {
    return rebind(client, action, false, bindings, count, at_tick);
}

inputd_status inputd_rebind_axis(inputd_client *client, const char *axis,
                                 const char *const *bindings, size_t count, int64_t at_tick) {
    return rebind(client, axis, true, bindings, count, at_tick);
}

static inputd_status stop_listening(inputd_client *client, int64_t at_tick) {
    /* Whatever the daemon hears of it, typing is private again. */
    *client->players->listening = '\0';
    return inputd__give(client, (Request){.type = REQUEST_LISTEN, .at_tick = at_tick});
}

inputd_status inputd_listen_with(inputd_client *client, const char *action, unsigned flags,
                                 const char *const *cancel, size_t cancel_count, int64_t at_tick) {
    const unsigned all_flags = INPUTD_LISTEN_KEEP | INPUTD_LISTEN_SWAP | INPUTD_LISTEN_AXIS;
    Request request = {.type = REQUEST_LISTEN,
                       .name = action,
                       .axis = flags & INPUTD_LISTEN_AXIS,
                       .keep = flags & INPUTD_LISTEN_KEEP,
                       .swap = flags & INPUTD_LISTEN_SWAP,
                       .texts = cancel,
                       .count = cancel_count,
                       .at_tick = at_tick};
    if (flags & ~all_flags || cancel_count > MAX_CANCEL_CONTROLS)
        return INPUTD_BAD_ARGUMENT;
    if (!action)
        return stop_listening(client, at_tick);
    inputd_status status = give_to_bindings(client, request);
    /* An older daemon never says that it has ended. */
    if (status == INPUTD_OK && client->link.has_game)
        inputd__copy_text(client->players->listening, SIDE_NAME_SIZE, action);
    return status;
}

inputd_status inputd_listen(inputd_client *client, const char *action, int64_t at_tick) {
    return inputd_listen_with(client, action, 0, NULL, 0, at_tick);
}

inputd_status inputd_tune(inputd_client *client, const char *axis, unsigned fields,
                          const inputd_tuning *tuning, int64_t at_tick) {
    const unsigned all_fields =
        INPUTD_TUNE_SCALE | INPUTD_TUNE_DEADZONE | INPUTD_TUNE_INVERT_X | INPUTD_TUNE_INVERT_Y;
    Request request = {.type = REQUEST_TUNE, .name = axis, .tuned = fields, .at_tick = at_tick};
    if (fields & ~all_fields || (fields && !tuning))
        return INPUTD_BAD_ARGUMENT;
    if (fields)
        request.tuning = *tuning;
    if ((fields & INPUTD_TUNE_SCALE && !is_within(tuning->scale, 0, MAX_AXIS_SCALE)) ||
        (fields & INPUTD_TUNE_DEADZONE && !is_within(tuning->deadzone, 0, MAX_DEADZONE)))
        return INPUTD_BAD_ARGUMENT;
    return give_named(client, INPUTD_AXES, request);
}

inputd_status inputd_load_bindings(inputd_client *client, const char *text, int64_t at_tick) {
    if (!text)
        return INPUTD_BAD_ARGUMENT;
    Request request = {
        .type = REQUEST_LOAD_BINDINGS, .data = text, .data_size = strlen(text), .at_tick = at_tick};
    return request.data_size > MAX_SAVED_BYTES ? INPUTD_NO_ROOM : inputd__give(client, request);
}
