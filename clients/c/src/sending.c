#include "sending.h"

#define MIN_MOVE_GAP_NS (4 * MILLISECOND_NS)

static inputd_status queue(Link *link, const Request *request) {
    Writer map = inputd__write_request(request, link->packed, sizeof link->packed);
    bool can_go = link->session.welcomed;
    /* A daemon that does not settle bindings leaves it to us to learn what a listen heard. */
    bool is_kept = inputd__lasts(request) ||
                   (can_go && !link->has_game && request->type == REQUEST_LISTEN && request->name);
    if (map.overflowed || (can_go && !inputd__can_queue_map(&link->connection, map.size)))
        return INPUTD_NO_ROOM;
    if (is_kept && !inputd__keep(&link->lasting, request))
        return INPUTD_NO_ROOM;
    if (!can_go)
        return is_kept ? INPUTD_OK : INPUTD_DISCONNECTED;
    inputd__queue_map(&link->connection, map.bytes, map.size);
    if (is_kept)
        inputd__note_sent(&link->lasting, inputd__stream_length(&link->connection));
    return INPUTD_OK;
}

static bool is_moved(inputd_vector sum) {
    return sum.x != 0 || sum.y != 0;
}

static inputd_vector *sum_of(Link *link, int control) {
    return control == CONTROL_MOUSE ? &link->session.mouse : &link->session.gyro;
}

static bool queue_sum(Link *link, int control) {
    inputd_vector *sum = sum_of(link, control);
    Request move = {.type = REQUEST_MOVE, .name = inputd__control_name(control), .amounts = *sum};
    if (is_moved(*sum) && queue(link, &move) != INPUTD_OK)
        return false;
    *sum = (inputd_vector){0, 0};
    return true;
}

bool inputd__queue_motion(Link *link) {
    return queue_sum(link, CONTROL_MOUSE) && queue_sum(link, CONTROL_GYRO);
}

int64_t inputd__motion_due_ns(const Link *link) {
    const Session *session = &link->session;
    bool is_waiting = is_moved(session->mouse) || is_moved(session->gyro);
    /* A link that is stuck is spared a request every few milliseconds. */
    return is_waiting && link->connection.unacknowledged < WINDOW_BYTES ? session->move_due_ns
                                                                        : INT64_MAX;
}

void inputd__queue_due_motion(Link *link, int64_t now_ns) {
    if (now_ns < inputd__motion_due_ns(link))
        return;
    link->session.move_due_ns = now_ns + MIN_MOVE_GAP_NS;
    inputd__queue_motion(link);
}

void inputd__send_queued(Link *link) {
    if (link->state == LINK_OPEN && link->session.welcomed)
        inputd__flush(&link->connection, link->udp, inputd__now_ns());
}

inputd_status inputd__add_motion(Link *link, int control, inputd_vector amount) {
    inputd_vector *sum = sum_of(link, control);
    size_t unacknowledged = link->connection.unacknowledged;
    if (!is_within(sum->x + amount.x, -MAX_MOTION, MAX_MOTION) ||
        !is_within(sum->y + amount.y, -MAX_MOTION, MAX_MOTION)) {
        if (!queue_sum(link, control))
            return INPUTD_NO_ROOM;
    }
    sum->x += amount.x;
    sum->y += amount.y;
    inputd__queue_due_motion(link, inputd__now_ns());
    if (link->connection.unacknowledged != unacknowledged)
        inputd__send_queued(link);
    return INPUTD_OK;
}

inputd_status inputd__queue_request(Link *link, const Request *request) {
    return inputd__queue_motion(link) ? queue(link, request) : INPUTD_NO_ROOM;
}

inputd_status inputd__request(Link *link, const Request *request) {
    inputd_status status = inputd__queue_request(link, request);
    if (status == INPUTD_OK)
        inputd__send_queued(link);
    return status;
}
