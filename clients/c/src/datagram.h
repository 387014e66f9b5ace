/* The datagrams that a client writes and reads. */
#ifndef INPUTD_DATAGRAM_H
#define INPUTD_DATAGRAM_H

#include "key.h"
#include "value.h"

typedef enum { HELLO = 1, CHALLENGE, JOIN, REFUSAL, DOWN, UP, LEAVE } DatagramKind;

typedef struct {
    size_t size;
    uint8_t bytes[MAX_DATAGRAM_BYTES + 1]; /* one more, to tell one that is too long */
} Datagram;

/* What an attempt, and the connection that comes of it, is known by. */
typedef struct {
    uint64_t id;
    Cookie cookie; /* empty until the challenge */
    Key key;       /* derived from both */
} Identity;

typedef struct {
    int64_t offset, ack;
    const uint8_t *data;
    size_t size;
} Piece;

typedef struct {
    uint64_t counter;
    Piece piece;
    int64_t round_trip_ns, stamp, time_ns;
    bool running;
} Down;

typedef struct {
    DatagramKind kind;
    Cookie cookie;         /* of a challenge */
    inputd_status refusal; /* INPUTD_PENDING if it only asks for another attempt */
    Down down;
} Received;

/* What a join asks for. */
typedef struct {
    bool watch;
    int player;
    bool wants_game, brings_config;
} Wishes;

/* False if it is to be dropped. A down's data points into the datagram. */
bool inputd__read_datagram(ValuePool *pool, const Identity *identity, const Datagram *datagram,
                           Received *received);

void inputd__write_hello(Datagram *datagram, const Identity *identity);
/* `resume` may be NULL. */
void inputd__write_join(Datagram *datagram, const Identity *identity, Wishes wishes,
                        const Identity *resume);
void inputd__write_up(Datagram *datagram, const Identity *identity, uint64_t counter, Piece piece,
                      int64_t echo);
void inputd__write_leave(Datagram *datagram, const Identity *identity, uint64_t counter);

#endif
