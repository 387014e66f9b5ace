/* A map that is too long for one frame travels as several. See "Parts" in protocol/SPEC.md. */
#ifndef INPUTD_PARTS_H
#define INPUTD_PARTS_H

#include "connection.h"

typedef struct {
    size_t size; /* past the limit, nothing is kept */
    uint8_t bytes[MAX_JOINED_BYTES];
} Joiner;

/* Gives the whole, if this is its last part and it is within the limit. Otherwise NULL. */
const uint8_t *inputd__join(Joiner *joiner, const Value *data, bool is_last, size_t *size);

bool inputd__can_queue_map(const Connection *connection, size_t size);
/* As one frame, or as parts. The caller sees to it that it can. */
void inputd__queue_map(Connection *connection, const uint8_t *map, size_t size);

#endif
