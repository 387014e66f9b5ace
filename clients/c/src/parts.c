#include "parts.h"

#include <string.h>

#include "writer.h"

enum { PART_BYTES = 8192, PART_WRAPPING_BYTES = 32 };

const uint8_t *inputd__join(Joiner *joiner, const Value *data, bool is_last, size_t *size) {
    *size = joiner->size + data->size;
    bool is_within = *size <= MAX_JOINED_BYTES;
    if (is_within)
        memcpy(joiner->bytes + joiner->size, data->as.bytes, data->size);
    joiner->size = is_last ? 0 : is_within ? *size : MAX_JOINED_BYTES + 1;
    return is_last && is_within ? joiner->bytes : NULL;
}

bool inputd__can_queue_map(const Connection *connection, size_t size) {
    size_t wrapping = (size / PART_BYTES + 1) * PART_WRAPPING_BYTES;
    return connection->unacknowledged + size + wrapping <= OUTBOX_BYTES;
}

void inputd__queue_map(Connection *connection, const uint8_t *map, size_t size) {
    if (size <= PART_BYTES) {
        inputd__queue_frame(connection, map, size);
        return;
    }
    for (size_t at = 0; at < size; at += PART_BYTES) {
        uint8_t bytes[PART_BYTES + PART_WRAPPING_BYTES];
        bool is_last = size - at <= PART_BYTES;
        Writer part = inputd__begin_map(bytes, sizeof bytes);
        inputd__put_text(&part, "type", "part");
        inputd__put_bytes(&part, "data", map + at, is_last ? size - at : PART_BYTES);
        if (is_last)
            inputd__put_bool(&part, "last", true);
        inputd__queue_frame(connection, bytes, part.size);
    }
}
