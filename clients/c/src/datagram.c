#include "datagram.h"

#include <string.h>

#include "bytes.h"
#include "writer.h"

#define MAGIC "ID"

enum { VERSION = 1, COUNTER_BYTES = 8, PADDING_BYTES = 128 };
enum { VERSION_AT = 2, KIND_AT = 3, ID_AT = 4, COUNTER_AT = 12, BODY_AT = 20 };

static bool read_challenge(const Value *body, Cookie *cookie) {
    bool ok = true;
    const Value *bytes = inputd__expect(inputd__field(body, "cookie"), VALUE_BIN, &ok);
    if (bytes->size == 0 || bytes->size > MAX_COOKIE_BYTES)
        return false;
    cookie->size = bytes->size;
    memcpy(cookie->bytes, bytes->as.bytes, bytes->size);
    return ok;
}

static bool read_refusal(const Value *body, inputd_status *status) {
    static const struct {
        const char *reason;
        inputd_status status;
    } known[] = {
        {"cookie", INPUTD_PENDING},          {"owned", INPUTD_REFUSED_OWNED},
        {"full", INPUTD_REFUSED_FULL},       {"player", INPUTD_REFUSED_PLAYER},
        {"key", INPUTD_REFUSED_KEY},         {"keyless", INPUTD_REFUSED_KEYLESS},
        {"version", INPUTD_REFUSED_VERSION}, {"config", INPUTD_REFUSED_CONFIG},
    };
    bool ok = true;
    const Value *reason = inputd__expect(inputd__field(body, "reason"), VALUE_STR, &ok);
    *status = INPUTD_REFUSED_OTHER;
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (inputd__is_text(reason, known[i].reason))
            *status = known[i].status;
    return ok;
}

static bool read_down(const Value *body, Down *down) {
    bool ok = true;
    const Value *data = inputd__expect(inputd__field(body, "data"), VALUE_BIN, &ok);
    down->piece.data = (const uint8_t *)data->as.bytes;
    down->piece.size = data->size;
    down->piece.offset = inputd__as_int(inputd__field(body, "offset"), &ok);
    down->piece.ack = inputd__as_int(inputd__field(body, "ack"), &ok);
    down->round_trip_ns = inputd__as_int(inputd__field(body, "round_trip_ns"), &ok);
    down->stamp = inputd__as_int(inputd__field(body, "stamp"), &ok);
    down->time_ns = inputd__as_int(inputd__field(body, "time_ns"), &ok);
    down->running = inputd__as_bool(inputd__field(body, "running"), &ok);
    return ok && data->size <= MAX_PIECE_BYTES && down->counter > 0;
}

static bool is_for(const Identity *identity, const Datagram *datagram) {
    const uint8_t *bytes = datagram->bytes;
    if (datagram->size <= BODY_AT + MAC_BYTES || datagram->size > MAX_DATAGRAM_BYTES ||
        memcmp(bytes, MAGIC, VERSION_AT) != 0 ||
        load_big_endian(bytes + ID_AT, ID_BYTES) != identity->id)
        return false;
    if (bytes[KIND_AT] == REFUSAL)
        return true;
    return bytes[VERSION_AT] == VERSION &&
           bytes[KIND_AT] == (identity->cookie.size ? DOWN : CHALLENGE) &&
           inputd__is_signed(&identity->key, bytes, datagram->size - MAC_BYTES);
}

bool inputd__read_datagram(ValuePool *pool, const Identity *identity, const Datagram *datagram,
                           Received *received) {
    const uint8_t *bytes = datagram->bytes;
    Value body;
    if (!is_for(identity, datagram) ||
        !inputd__parse_map(pool, bytes + BODY_AT, datagram->size - BODY_AT - MAC_BYTES, &body))
        return false;
    received->kind = (DatagramKind)bytes[KIND_AT];
    if (received->kind == CHALLENGE)
        return read_challenge(&body, &received->cookie);
    if (received->kind == REFUSAL)
        return read_refusal(&body, &received->refusal);
    received->down.counter = load_big_endian(bytes + COUNTER_AT, COUNTER_BYTES);
    return read_down(&body, &received->down);
}

static Writer begin(Datagram *datagram, const Identity *identity, DatagramKind kind,
                    uint64_t counter) {
    memcpy(datagram->bytes, MAGIC, VERSION_AT);
    datagram->bytes[VERSION_AT] = VERSION;
    datagram->bytes[KIND_AT] = (uint8_t)kind;
    store_big_endian(datagram->bytes + ID_AT, ID_BYTES, identity->id);
    store_big_endian(datagram->bytes + COUNTER_AT, COUNTER_BYTES, counter);
    return inputd__begin_map(datagram->bytes + BODY_AT, MAX_DATAGRAM_BYTES - BODY_AT - MAC_BYTES);
}

static void seal(Datagram *datagram, const Identity *identity, const Writer *body) {
    inputd__sign(&identity->key, datagram->bytes, BODY_AT + body->size);
    datagram->size = BODY_AT + body->size + MAC_BYTES;
}

void inputd__write_hello(Datagram *datagram, const Identity *identity) {
    static const uint8_t padding[PADDING_BYTES] = {0};
    Writer body = begin(datagram, identity, HELLO, 0);
    inputd__put_bytes(&body, "padding", padding, sizeof padding);
    seal(datagram, identity, &body);
}

void inputd__write_join(Datagram *datagram, const Identity *identity, Wishes wishes,
                        const Identity *resume) {
    Writer body = begin(datagram, identity, JOIN, 0);
    inputd__put_bytes(&body, "cookie", identity->cookie.bytes, identity->cookie.size);
    inputd__put_text(&body, "role", wishes.watch ? "watch" : "own");
    if (wishes.player != INPUTD_ANY_PLAYER)
        inputd__put_int(&body, "player", (uint64_t)wishes.player);
    if (resume)
        inputd__put_int(&body, "resume", resume->id);
    if (wishes.wants_game)
        inputd__put_texts(&body, "features", (const char *[]){"game"}, 1);
    if (wishes.brings_config)
        inputd__put_bool(&body, "config", true);
    seal(datagram, identity, &body);
}

void inputd__write_up(Datagram *datagram, const Identity *identity, uint64_t counter, Piece piece,
                      int64_t echo) {
    Writer body = begin(datagram, identity, UP, counter);
    inputd__put_int(&body, "offset", (uint64_t)piece.offset);
    inputd__put_int(&body, "ack", (uint64_t)piece.ack);
    inputd__put_int(&body, "echo", (uint64_t)echo);
    inputd__put_bytes(&body, "data", piece.data, piece.size);
    seal(datagram, identity, &body);
}

void inputd__write_leave(Datagram *datagram, const Identity *identity, uint64_t counter) {
    Writer body = begin(datagram, identity, LEAVE, counter);
    seal(datagram, identity, &body);
}
