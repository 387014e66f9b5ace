#ifndef INPUTD_CLIENT_H
#define INPUTD_CLIENT_H

#include "link.h"
#include "view.h"

struct inputd_client {
    bool polling; /* between a poll's first call and its NULL */
    View view;
    Link link;
    inputd_player players[];
};

#endif
