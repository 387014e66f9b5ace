/* A game's requests on their way into the stream: each goes now, is summed, or is kept. */
#ifndef INPUTD_SENDING_H
#define INPUTD_SENDING_H

#include "link.h"

/* Queues it behind the motion that has been summed. To request it is also to send what is due. */
inputd_status inputd__queue_request(Link *link, const Request *request);
inputd_status inputd__request(Link *link, const Request *request);

/* These follow "Motion" in protocol/SPEC.md. The first needs a welcome. */
inputd_status inputd__add_motion(Link *link, int control, inputd_vector amount);
/* INT64_MAX if no sum is waiting for its time. */
int64_t inputd__motion_due_ns(const Link *link);
void inputd__queue_due_motion(Link *link, int64_t now_ns);
/* Whether due or not. False if some found no room, and is still summed. */
bool inputd__queue_motion(Link *link);

/* Sends what has been queued, without reading the socket. */
void inputd__send_queued(Link *link);

#endif
