#include "lasting.h"

#include <string.h>

typedef char
    all_fit_the_outbox[KEPT_BYTES + MAX_KEPT_COMMANDS * AT_TICK_BYTES <= OUTBOX_BYTES ? 1 : -1];

/* What the request sets. False if that does not last. */
static bool find_subject(const Request *request, Kept *kept) {
    kept->is_listen = request->type == REQUEST_LISTEN;
    kept->subject = kept->is_listen ? REQUEST_REBIND : request->type;
    bool is_named = kept->subject == REQUEST_FLAG || kept->subject == REQUEST_REBIND;
    if (is_named && !request->name)
        return false;
    strcpy(kept->name, is_named ? request->name : "");
    return is_named || kept->subject == REQUEST_CAPTURE || kept->subject == REQUEST_CONTEXT;
}

bool inputd__lasts(const Request *request) {
    Kept kept;
    return find_subject(request, &kept) && !kept.is_listen;
}

static bool share_subject(const Kept *a, const Kept *b) {
    return a->subject == b->subject && strcmp(a->name, b->name) == 0;
}

/* A rebind replaces none, since it may be refused. */
static bool replaces(const Kept *later, const Kept *earlier) {
    return later->subject != REQUEST_REBIND && later->at_tick == earlier->at_tick &&
           share_subject(later, earlier);
}

static void drop(Lasting *lasting, size_t index) {
    Kept *slot = &lasting->kept[index];
    size_t start = slot->start, size = slot->size;
    lasting->size -= size;
    lasting->count--;
    memmove(lasting->frames + start, lasting->frames + start + size, lasting->size - start);
    memmove(slot, slot + 1, (lasting->count - index) * sizeof *slot);
    for (size_t i = 0; i < lasting->count; i++)
        if (lasting->kept[i].start > start)
            lasting->kept[i].start -= size;
}

/* Of those before the index, drops each that fits. Gives the index's new value. */
static size_t drop_before(Lasting *lasting, size_t index, Kept later,
                          bool (*fits)(const Kept *, const Kept *)) {
    for (size_t i = index; i-- > 0;) {
        if (fits(&later, &lasting->kept[i])) {
            drop(lasting, i);
            index--;
        }
    }
    return index;
}

/* Drops the first that is not the last of its subject. False if there is none. */
static bool drop_spare(Lasting *lasting) {
    for (size_t i = 0; i < lasting->count; i++) {
        for (size_t later = i + 1; later < lasting->count; later++) {
            if (share_subject(&lasting->kept[i], &lasting->kept[later])) {
                drop(lasting, i);
                return true;
            }
        }
    }
    return false;
}

/* Moves one forward, before all that take effect later. Gives its new index. */
static size_t put_in_order(Lasting *lasting, size_t index) {
    Kept moved = lasting->kept[index];
    for (; index > 0 && lasting->kept[index - 1].tick > moved.tick; index--)
        lasting->kept[index] = lasting->kept[index - 1];
    lasting->kept[index] = moved;
    return index;
}

static bool append(Lasting *lasting, Kept kept, Request request) {
    RequestFrame frame;
    request.at_tick = INPUTD_NOW;
    if (!inputd__write_request(&request, &frame))
        return false;
    while (lasting->count == MAX_KEPT_COMMANDS || lasting->size + frame.size > KEPT_BYTES)
        if (!drop_spare(lasting))
            return false;
    kept.start = lasting->size;
    kept.size = frame.size;
    memcpy(lasting->frames + kept.start, frame.bytes, frame.size);
    lasting->size += frame.size;
    lasting->kept[lasting->count++] = kept;
    return true;
}

bool inputd__note_request(Lasting *lasting, const Request *request, int64_t end) {
    Kept kept = {.at_tick = request->at_tick, .end = end, .tick = UNKNOWN};
    if (!find_subject(request, &kept))
        return true;
    if (!append(lasting, kept, *request))
        return false;
    drop_before(lasting, lasting->count - 1, kept, replaces);
    return true;
}

void inputd__note_down(Lasting *lasting, int64_t ack, int64_t tick) {
    for (size_t i = 0; i < lasting->count; i++) {
        Kept *kept = &lasting->kept[i];
        if (kept->tick == UNKNOWN && kept->end <= ack) {
            kept->tick = least(most(kept->at_tick, tick + 1), UNKNOWN - 1);
            put_in_order(lasting, i);
        }
    }
    for (size_t i = 0; i < lasting->count; i++) {
        Kept *kept = &lasting->kept[i];
        if (kept->tick != UNKNOWN && kept->at_tick != INPUTD_NOW && kept->at_tick <= tick) {
            kept->at_tick = INPUTD_NOW;
            i = drop_before(lasting, i, *kept, replaces);
        }
    }
}

static bool is_before(const Lasting *lasting, const Kept *kept, const inputd_line *rebound) {
    if (kept->is_listen && kept->at_tick == INPUTD_NOW)
        return kept->tick != UNKNOWN;
    /* A reload tells of the config's own bindings too, which must not pass for the game's. */
    return kept->tick < rebound->tick && rebound->tick != lasting->reload_tick;
}

/* It stands for the commands before it, whichever were refused and whatever was heard. */
void inputd__note_rebound(Lasting *lasting, const inputd_line *rebound) {
    Request rebind = {.type = REQUEST_REBIND,
                      .name = rebound->name,
                      .bindings = rebound->bindings,
                      .binding_count = rebound->binding_count};
    Kept learnt = {.tick = -1};
    find_subject(&rebind, &learnt);
    for (size_t i = lasting->count; i-- > 0;) {
        if (share_subject(&learnt, &lasting->kept[i]) &&
            is_before(lasting, &lasting->kept[i], rebound)) {
            drop_before(lasting, i + 1, learnt, share_subject);
            if (append(lasting, learnt, rebind))
                put_in_order(lasting, lasting->count - 1);
            return;
        }
    }
}

void inputd__give_again(Lasting *lasting, Connection *connection, bool has_restarted) {
    lasting->reload_tick = ABSENT;
    for (size_t i = lasting->count; i-- > 0;)
        if (lasting->kept[i].is_listen)
            drop(lasting, i);
    for (Kept *kept = lasting->kept; kept < lasting->kept + lasting->count; kept++) {
        RequestFrame frame = {.size = kept->size};
        memcpy(frame.bytes, lasting->frames + kept->start, kept->size);
        if (has_restarted)
            kept->at_tick = INPUTD_NOW;
        inputd__add_at_tick(&frame, kept->at_tick);
        inputd__queue_bytes(connection, frame.bytes, frame.size);
        kept->end = inputd__stream_length(connection);
        kept->tick = UNKNOWN;
    }
}
