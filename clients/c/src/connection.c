#include "connection.h"

#include <string.h>

#include "bytes.h"

#define MIN_RESEND_WAIT_NS (2 * MILLISECOND_NS)
#define MAX_RESEND_WAIT_NS (32 * MILLISECOND_NS)
#define MAX_EXTRAPOLATION_NS (500 * MILLISECOND_NS)
/* Far beyond any true value, and low enough that no sum overflows. */
#define MAX_TIME_NS (INT64_MAX / 4)

enum { LEAVE_COPIES = 3, MAX_RESENT_BYTES = 8 * MAX_PIECE_BYTES };

void inputd__start_connection(Connection *connection, const Identity *identity) {
    memset(connection, 0, offsetof(Connection, buffer));
    connection->identity = *identity;
}

static void receive_ack(Connection *connection, int64_t ack) {
    int64_t advance = ack - connection->acknowledged_bytes;
    if (advance <= 0 || advance > (int64_t)connection->sent)
        return;
    connection->acknowledged_bytes = ack;
    connection->sent -= (size_t)advance;
    connection->unacknowledged -= (size_t)advance;
    connection->resend_wait_ns = 0;
    memmove(connection->outbox, connection->outbox + advance, connection->unacknowledged);
}

bool inputd__accept_down(Connection *connection, const Down *down, int64_t now_ns) {
    if (down->counter <= connection->newest.counter)
        return false;
    connection->newest = (Down){
        .counter = down->counter,
        .round_trip_ns = least(down->round_trip_ns, MAX_TIME_NS),
        .time_ns = least(down->time_ns, MAX_TIME_NS),
        .running = down->running,
    };
    connection->heard_ns = now_ns;
    connection->echo = most(connection->echo, down->stamp);
    connection->owes_up = true;
    receive_ack(connection, down->piece.ack);
    return true;
}

void inputd__add_piece(Connection *connection, const Piece *piece) {
    int64_t known = connection->received_bytes - piece->offset;
    if (known < 0 || known >= (int64_t)piece->size)
        return;
    size_t fresh = piece->size - (size_t)known;
    memcpy(connection->buffer + connection->buffered, piece->data + known, fresh);
    connection->buffered += fresh;
    connection->received_bytes += (int64_t)fresh;
}

const uint8_t *inputd__pop_frame(Connection *connection, size_t *size) {
    const uint8_t *frame = connection->buffer + connection->taken;
    size_t left = connection->buffered - connection->taken;
    *size = left < LENGTH_BYTES ? 0 : (size_t)load_big_endian(frame, LENGTH_BYTES);
    if (left >= LENGTH_BYTES + *size) {
        connection->taken += LENGTH_BYTES + *size;
        return frame + LENGTH_BYTES;
    }
    memmove(connection->buffer, frame, left);
    connection->taken = 0;
    connection->buffered = left;
    return NULL;
}

void inputd__queue_frame(Connection *connection, const uint8_t *map, size_t size) {
    uint8_t *frame = connection->outbox + connection->unacknowledged;
    store_big_endian(frame, LENGTH_BYTES, size);
    memcpy(frame + LENGTH_BYTES, map, size);
    connection->unacknowledged += LENGTH_BYTES + size;
}

int64_t inputd__stream_length(const Connection *connection) {
    return connection->acknowledged_bytes + (int64_t)connection->unacknowledged;
}

static void schedule_resend(Connection *connection, int64_t now_ns) {
    int64_t first_ns = most(connection->newest.round_trip_ns * 3 / 2, MIN_RESEND_WAIT_NS);
    int64_t doubled_ns = least(2 * connection->resend_wait_ns, MAX_RESEND_WAIT_NS);
    connection->resend_wait_ns = most(first_ns, doubled_ns);
    connection->resend_at_ns = now_ns + connection->resend_wait_ns;
}

/* With the outbox up to `end`. Spare room repeats the bytes before, so that a loss delays less. */
static void send_up(Connection *connection, Socket *udp, int64_t end) {
    int64_t start = most(end - MAX_PIECE_BYTES, 0);
    Piece piece = {connection->acknowledged_bytes + start, connection->received_bytes,
                   connection->outbox + start, (size_t)(end - start)};
    Datagram up;
    inputd__write_up(&up, &connection->identity, ++connection->counter, piece, connection->echo);
    inputd__send(udp, &up);
    connection->sent = (size_t)most((int64_t)connection->sent, end);
    connection->owes_up = false;
}

void inputd__flush(Connection *connection, Socket *udp, int64_t now_ns) {
    int64_t end = least((int64_t)connection->unacknowledged, WINDOW_BYTES);
    bool is_resend = connection->resend_wait_ns && now_ns >= connection->resend_at_ns;
    int64_t resent = is_resend ? least((int64_t)connection->sent, MAX_RESENT_BYTES) : 0;
    for (int64_t at = 0; at < resent; at += MAX_PIECE_BYTES)
        send_up(connection, udp, least(at + MAX_PIECE_BYTES, end));
    while ((int64_t)connection->sent < end)
        send_up(connection, udp, least((int64_t)connection->sent + MAX_PIECE_BYTES, end));
    if (connection->owes_up)
        send_up(connection, udp, least(MAX_PIECE_BYTES, end));
    if (end && (is_resend || !connection->resend_wait_ns))
        schedule_resend(connection, now_ns);
}

void inputd__leave(Connection *connection, Socket *udp) {
    Datagram leave;
    for (int i = 0; i < LEAVE_COPIES; i++) {
        inputd__write_leave(&leave, &connection->identity, ++connection->counter);
        inputd__send(udp, &leave);
    }
}

int64_t inputd__game_time_ns(const Connection *connection, int64_t now_ns) {
    int64_t since_ns = least(now_ns - connection->heard_ns, MAX_EXTRAPOLATION_NS);
    return connection->newest.time_ns + (connection->newest.running ? since_ns : 0);
}
