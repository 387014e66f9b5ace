/* What has arrived and the game has not yet polled. */
#ifndef INPUTD_INBOX_H
#define INPUTD_INBOX_H

#include <stdbool.h>
#include <stddef.h>

#include "spec.h"

enum { INBOX_BYTES = 256 * 1024 };

typedef enum { ENTRY_MESSAGE, ENTRY_SILENCE, ENTRY_REOPENING, ENTRY_REFUSAL } EntryType;

typedef struct {
    EntryType type;
    uint32_t size; /* of the message that follows; a refusal's is its text, with the terminator */
    int64_t tick;  /* the current one when it came */
} Entry;

typedef struct {
    size_t start, end;
    size_t stale_end; /* entries before this waited while the game was frozen */
    uint8_t bytes[INBOX_BYTES];
} Inbox;

bool inputd__inbox_is_empty(const Inbox *inbox);

/* Whether the frames that one more piece completes are sure to fit. */
bool inputd__inbox_has_room(const Inbox *inbox, size_t buffered_bytes);

void inputd__inbox_add(Inbox *inbox, Entry entry, const uint8_t *message);

/* Gives the first entry, and where its message is. */
const uint8_t *inputd__inbox_peek(const Inbox *inbox, Entry *entry);
void inputd__inbox_pop(Inbox *inbox);

#endif
