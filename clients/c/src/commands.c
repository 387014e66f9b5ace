#include "client.h"

static inputd_status give(inputd_client *client, Request request) {
    if (client->link.watch)
        return INPUTD_NOT_OWNER;
    if (request.at_tick < 0 || request.number < 0)
        return INPUTD_BAD_ARGUMENT;
    return inputd__request(&client->link, &request);
}

static bool knows(const inputd_client *client, inputd_names names, const char *name) {
    return inputd__table_index(&client->view.world.table, names, name) != ABSENT;
}

static inputd_status give_named(inputd_client *client, inputd_names names, Request request) {
    return knows(client, names, request.name) ? give(client, request) : INPUTD_UNKNOWN_NAME;
}

/* Names the activation that the game has seen, so that a late command cannot hit its successor. */
static inputd_status give_to_activation(inputd_client *client, RequestType type, const char *action,
                                        int64_t at_tick) {
    const Activation *open = inputd__find_open(client->players, action);
    if (!knows(client, INPUTD_ACTIONS, action))
        return INPUTD_UNKNOWN_NAME;
    if (client->link.watch)
        return INPUTD_NOT_OWNER;
    if (!client->link.session.welcomed || client->link.welcomes != client->view.welcomes)
        return INPUTD_DISCONNECTED; /* a restarted daemon gives the same ids anew */
    if (!open)
        return INPUTD_OK;
    return give(client,
                (Request){.type = type, .name = action, .number = open->id, .at_tick = at_tick});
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
