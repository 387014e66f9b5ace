#ifndef INPUTD_CLIENT_H
#define INPUTD_CLIENT_H

#include "link.h"
#include "view.h"

struct inputd_client {
    bool polling;    /* between a poll's first call and its NULL */
    bool knows_game; /* false in a program that was built before there were such lines */
    int64_t polled_ns;
    Screen screen;
    View view;
    Link link;
    inputd_player players[];
};

/* Then it has no connection, and must leave its parent's alone. */
static inline bool is_forked(const inputd_client *client) {
    return inputd__is_inherited(client->link.udp);
}

/* Whether the command would be sent or kept, if there is room. */
inputd_status inputd__may_give(const inputd_client *client, const Request *request);
inputd_status inputd__give(inputd_client *client, Request request);

#endif
