#include "client.h"

static inputd_status may_give(const inputd_client *client, const Request *request) {
    const Link *link = &client->link;
    if (is_forked(client))
        return INPUTD_FORKED;
    if (link->watch)
        return INPUTD_NOT_OWNER;
    if (request->at_tick < 0 || request->number < 0)
        return INPUTD_BAD_ARGUMENT;
    /* A game's ids and ticks are those of the stream that it has polled up to. */
    bool is_in_stream = link->session.welcomed && client->view.seen.welcomes == link->welcomes;
    return is_in_stream || inputd__lasts(request) ? INPUTD_OK : INPUTD_DISCONNECTED;
}

static inputd_status give(inputd_client *client, Request request) {
    inputd_status status = may_give(client, &request);
    if (client->view.seen.epoch != client->link.epoch)
        request.at_tick = INPUTD_NOW;
    return status == INPUTD_OK ? inputd__request(&client->link, &request) : status;
}

static bool knows(const inputd_client *client, inputd_names names, const char *name) {
    return inputd__is_known(&client->view.known, names, name);
}

static inputd_status give_named(inputd_client *client, inputd_names names, Request request) {
    return knows(client, names, request.name) ? give(client, request) : INPUTD_UNKNOWN_NAME;
}

/* Names the activation that the game has seen, so that a late command cannot hit its successor. */
static inputd_status give_to_activation(inputd_client *client, RequestType type, const char *action,
                                        int64_t at_tick) {
    const Activation *open = inputd__find_open(client->players, action);
    Request request = {.type = type, .name = action, .at_tick = at_tick};
    if (!knows(client, INPUTD_ACTIONS, action))
        return INPUTD_UNKNOWN_NAME;
    if (!open)
        return may_give(client, &request);
    request.number = open->id;
    return give(client, request);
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
    return give(client, (Request){.type = REQUEST_CLEAR, .at_tick = at_tick});
}

inputd_status inputd_capture(inputd_client *client, bool on, int64_t at_tick) {
    return give(client, (Request){.type = REQUEST_CAPTURE, .number = on, .at_tick = at_tick});
}

inputd_status inputd_context(inputd_client *client, const char *name, int64_t at_tick) {
    Request request = {.type = REQUEST_CONTEXT, .name = name, .at_tick = at_tick};
    return give_named(client, INPUTD_CONTEXTS, request);
}

inputd_status inputd_pause(inputd_client *client, int64_t ticks, int64_t at_tick) {
    return give(client, (Request){.type = REQUEST_PAUSE, .number = ticks, .at_tick = at_tick});
}

inputd_status inputd_rebind(inputd_client *client, const char *action, const char *const *bindings,
                            size_t count, int64_t at_tick) {
    Request request = {.type = REQUEST_REBIND,
                       .name = action,
                       .bindings = bindings,
                       .binding_count = count,
                       .at_tick = at_tick};
    return give_named(client, INPUTD_ACTIONS, request);
}

inputd_status inputd_listen(inputd_client *client, const char *action, int64_t at_tick) {
    Request request = {.type = REQUEST_LISTEN, .name = action, .at_tick = at_tick};
    return action ? give_named(client, INPUTD_ACTIONS, request) : give(client, request);
}
