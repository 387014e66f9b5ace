#include "lasting.h"

#include <string.h>

/* What the request sets. False if that does not last. */
static bool find_subject(const Request *request, Kept *kept) {
    kept->is_listen = request->type == REQUEST_LISTEN;
    kept->needs_game = inputd__needs_game(request);
    kept->subject = request->type;
    kept->name[0] = '\0';
    switch (request->type) {
    case REQUEST_CAPTURE:
    case REQUEST_CONTEXT:
    case REQUEST_TIME_SCALE:
        return true;
    case REQUEST_LOAD_BINDINGS:
        kept->subject = REQUEST_REBIND;
        return true;
    case REQUEST_REBIND:
    case REQUEST_LISTEN:
    case REQUEST_TUNE:
        kept->subject = REQUEST_REBIND;
        break;
    case REQUEST_FLAG:
    case REQUEST_KEY_LABELS:
        break;
    default:
        return false;
    }
    if (request->name)
        strcpy(kept->name, request->name);
    return request->name != NULL;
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
    memmove(lasting->maps + start, lasting->maps + start + size, lasting->size - start);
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
    request.at_tick = INPUTD_NOW;
    Writer map = inputd__write_request(&request, lasting->packed, sizeof lasting->packed);
    if (map.overflowed)
        return false;
    while (lasting->count == MAX_KEPT_COMMANDS || lasting->size + map.size > KEPT_BYTES)
        if (!drop_spare(lasting))
            return false;
    kept.start = lasting->size;
    kept.size = map.size;
    memcpy(lasting->maps + kept.start, map.bytes, map.size);
    lasting->size += map.size;
    lasting->kept[lasting->count++] = kept;
    return true;
}

bool inputd__keep(Lasting *lasting, const Request *request) {
    Kept kept = {.at_tick = request->at_tick,
                 .sent_tick = request->at_tick,
                 .end = UNKNOWN,
                 .tick = UNKNOWN};
    find_subject(request, &kept);
    if (!append(lasting, kept, *request))
        return false;
    drop_before(lasting, lasting->count - 1, kept, replaces);
    return true;
}

void inputd__note_sent(Lasting *lasting, int64_t end) {
    lasting->kept[lasting->count - 1].end = end;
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

/* As what the daemon has told of, which is in force before all that the game has asked since. */
static void put_first(Lasting *lasting, const Request *request) {
    Kept learnt = {.tick = -1};
    find_subject(request, &learnt);
    if (append(lasting, learnt, *request))
        put_in_order(lasting, lasting->count - 1);
}

void inputd__note_settled(Lasting *lasting, int64_t ack, int64_t tick, const Value *text) {
    Request load = {.type = REQUEST_LOAD_BINDINGS,
                    .data = text->as.bytes,
                    .data_size = text->size,
                    .keep = true};
    if (text->size > MAX_SAVED_BYTES)
        return; /* no daemon would take it back, so the commands themselves must do */
    for (size_t i = lasting->count; i-- > 0;) {
        const Kept *kept = &lasting->kept[i];
        if (kept->subject == REQUEST_REBIND && kept->end <= ack && kept->sent_tick <= tick)
            drop(lasting, i);
    }
    put_first(lasting, &load);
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
                      .texts = rebound->bindings,
                      .count = rebound->binding_count};
    Kept learnt;
    find_subject(&rebind, &learnt);
    for (size_t i = lasting->count; i-- > 0;) {
        if (share_subject(&learnt, &lasting->kept[i]) &&
            is_before(lasting, &lasting->kept[i], rebound)) {
            drop_before(lasting, i + 1, learnt, share_subject);
            put_first(lasting, &rebind);
            return;
        }
    }
}

bool inputd__give_again(Lasting *lasting, Connection *connection, bool has_restarted,
                        bool has_game) {
    bool has_given_all = true;
    lasting->reload_tick = ABSENT;
    for (size_t i = lasting->count; i-- > 0;)
        if (lasting->kept[i].is_listen)
            drop(lasting, i);
    for (Kept *kept = lasting->kept; kept < lasting->kept + lasting->count; kept++) {
        Writer map = {lasting->packed, kept->size, sizeof lasting->packed, false};
        memcpy(map.bytes, lasting->maps + kept->start, kept->size);
        if (has_restarted)
            kept->at_tick = INPUTD_NOW;
        kept->sent_tick = kept->at_tick;
        kept->end = kept->tick = UNKNOWN;
        inputd__add_at_tick(&map, kept->at_tick);
        if (kept->needs_game && !has_game) {
            has_given_all = false;
        } else if (inputd__can_queue_map(connection, map.size)) {
            inputd__queue_map(connection, map.bytes, map.size);
            kept->end = inputd__stream_length(connection);
        }
    }
    return has_given_all;
}
