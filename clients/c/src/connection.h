/* The two reliable streams of one connection. */
#ifndef INPUTD_CONNECTION_H
#define INPUTD_CONNECTION_H

#include "platform.h"

enum { OUTBOX_BYTES = MAX_JOINED_BYTES + 64 * 1024 }; /* a config, and more */

typedef struct {
    Identity identity;
    uint64_t counter;
    Down newest; /* without its data */
    int64_t heard_ns, echo;
    bool owes_up;

    int64_t received_bytes;
    size_t taken, buffered; /* frames not yet taken lie between these */

    int64_t acknowledged_bytes;
    size_t sent, unacknowledged; /* counted from the start of the outbox */
    int64_t resend_at_ns, resend_wait_ns;

    /* Last, and never cleared, so that pages which are not needed are not touched. */
    uint8_t buffer[LENGTH_BYTES + MAX_FRAME_BYTES + MAX_PIECE_BYTES];
    uint8_t outbox[OUTBOX_BYTES];
} Connection;

void inputd__start_connection(Connection *connection, const Identity *identity);

/* Takes all of a down but its data. False if it is a repeat or was overtaken. */
bool inputd__accept_down(Connection *connection, const Down *down, int64_t now_ns);

/* Take every whole frame before adding another piece. NULL means that there is none. */
void inputd__add_piece(Connection *connection, const Piece *piece);
const uint8_t *inputd__pop_frame(Connection *connection, size_t *size);

/* The caller sees to it that it fits the outbox. */
void inputd__queue_frame(Connection *connection, const uint8_t *map, size_t size);
int64_t inputd__stream_length(const Connection *connection);

/* Sends the ups that are due. */
void inputd__flush(Connection *connection, Socket *udp, int64_t now_ns);
void inputd__leave(Connection *connection, Socket *udp);

/* The daemon's game time, but for the way here. */
int64_t inputd__game_time_ns(const Connection *connection, int64_t now_ns);

#endif
