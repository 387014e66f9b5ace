#include "sync.h"

#define MIN_POLL_GAP_NS (2 * MILLISECOND_NS)
#define POLL_REST_NS SECOND_NS

enum { MAX_UNANSWERED_POLLS = 3 };

/* Waiting has done no good of late, as with a daemon that hangs. */
static bool rests(const Sync *sync) {
    return sync->unanswered >= MAX_UNANSWERED_POLLS;
}

void inputd__start_sync(Sync *sync) {
    *sync = (Sync){.is_on = true, .answer.in_step = true};
}

bool inputd__may_ask(const Sync *sync, int64_t now_ns) {
    return sync->is_on && now_ns >= sync->next_ask_ns;
}

void inputd__note_asked(Sync *sync, int64_t now_ns) {
    if (rests(sync))
        sync->unanswered = 0;
    sync->number++;
    sync->next_ask_ns = now_ns + MIN_POLL_GAP_NS;
}

bool inputd__is_awaited(const Sync *sync) {
    return sync->answer.in_step && sync->answer.number < sync->number;
}

void inputd__note_waited(Sync *sync, int64_t began_ns) {
    sync->unanswered = inputd__is_awaited(sync) ? sync->unanswered + 1 : 0;
    if (rests(sync))
        sync->next_ask_ns = began_ns + POLL_REST_NS;
}

const Polled *inputd__trusted_answer(const Sync *sync) {
    return sync->is_on && sync->answer.in_step && !rests(sync) ? &sync->answer : NULL;
}
