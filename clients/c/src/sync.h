/* A client's part in frame sync, on one connection. This follows "Frames" in SPEC.md. */
#ifndef INPUTD_SYNC_H
#define INPUTD_SYNC_H

#include "message.h"

/* The spec's 4 ms, less what the system takes to wake us. */
#define MAX_POLL_WAIT_NS INT64_C(3600000)

/* All zeros is a connection that does not sync. */
typedef struct {
    bool is_on;
    Polled answer;  /* the latest */
    int64_t number; /* of the latest request */
    int64_t next_ask_ns;
    int unanswered; /* polls in a row */
} Sync;

void inputd__start_sync(Sync *sync);

/* Whether a poll that begins now is a new frame's, and so is to send a request. */
bool inputd__may_ask(const Sync *sync, int64_t now_ns);
void inputd__note_asked(Sync *sync, int64_t now_ns);
bool inputd__is_awaited(const Sync *sync);
/* The poll that began then has waited as long as it may. */
void inputd__note_waited(Sync *sync, int64_t began_ns);

/* NULL while the client must go by the clock. */
const Polled *inputd__trusted_answer(const Sync *sync);

#endif
