/* All that the library asks of the system. */
#ifndef INPUTD_PLATFORM_H
#define INPUTD_PLATFORM_H

#include "datagram.h"

typedef struct Socket Socket;

int64_t inputd__now_ns(void);
bool inputd__random_id(uint64_t *id);

/* Looks the address up until it is found or the deadline has passed, and allocates.
 * Even after a failure, close *udp unless it is NULL. */
inputd_status inputd__open_socket(const char *address, int64_t deadline_ns, Socket **udp);
void inputd__close_socket(Socket *udp);

/* Whether this is a forked child of the process that opened it. */
bool inputd__is_inherited(const Socket *udp);

/* True if this machine's address has changed, and the socket with it. */
bool inputd__renew_socket(Socket *udp);

/* Neither blocks nor fails: an error is a lost datagram, and is received as an empty one. */
void inputd__send(Socket *udp, const Datagram *datagram);
bool inputd__receive(Socket *udp, Datagram *datagram);

/* Until a datagram comes, at the latest. */
void inputd__sleep(Socket *udp, int64_t duration_ns);

/* The same, but where the system's timer is too coarse it ends early, not late. */
void inputd__doze(Socket *udp, int64_t duration_ns);

#endif
