#ifndef INPUTD_CLIENT_H
#define INPUTD_CLIENT_H

#include "link.h"
#include "view.h"

struct inputd_client {
    bool polling; /* between a poll's first call and its NULL */
    int64_t polled_ns;
    View view;
    Link link;
    inputd_player players[];
};

/* Then it has no connection, and must leave its parent's alone. */
static inline bool is_forked(const inputd_client *client) {
    return inputd__is_inherited(client->link.udp);
}

#endif
