#include "inbox.h"

#include <assert.h>
#include <string.h>

/* A piece, a header for each of the shortest frames in it, and the few silences and reopenings
 * that can come before a full inbox is polled. */
enum { HEADROOM_BYTES = 4 * MAX_PIECE_BYTES };

bool inputd__inbox_is_empty(const Inbox *inbox) {
    return inbox->start == inbox->end;
}

bool inputd__inbox_has_room(const Inbox *inbox, size_t buffered_bytes) {
    return inbox->end + buffered_bytes + HEADROOM_BYTES <= INBOX_BYTES;
}

void inputd__inbox_add(Inbox *inbox, Entry entry, const uint8_t *message) {
    assert(inbox->end + sizeof entry + entry.size <= INBOX_BYTES);
    memcpy(inbox->bytes + inbox->end, &entry, sizeof entry);
    if (message)
        memcpy(inbox->bytes + inbox->end + sizeof entry, message, entry.size);
    inbox->end += sizeof entry + entry.size;
}

const uint8_t *inputd__inbox_peek(const Inbox *inbox, Entry *entry) {
    memcpy(entry, inbox->bytes + inbox->start, sizeof *entry);
    return inbox->bytes + inbox->start + sizeof *entry;
}

void inputd__inbox_pop(Inbox *inbox) {
    Entry entry;
    inputd__inbox_peek(inbox, &entry);
    inbox->start += sizeof entry + entry.size;
    if (inputd__inbox_is_empty(inbox))
        inbox->start = inbox->end = inbox->stale_end = 0;
}
