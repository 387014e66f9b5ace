/* Reads and writes single datagrams and frames. Each instruction gets one line of JSON. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "datagram.h"
#include "harness.h"
#include "legend.h"
#include "message.h"
#include "parts.h"
#include "request.h"

static ValuePool pool;

static const char *optional(const char *word) {
    return strcmp(word, "-") ? word : NULL;
}

/* From the words KEY ID COOKIE. */
static Identity identify(const char *const *words) {
    Key key;
    Identity identity = {.id = strtoull(words[1], NULL, 16)};
    inputd__parse_key(optional(words[0]), &key);
    identity.cookie.size = read_hex(optional(words[2]), identity.cookie.bytes);
    identity.key = inputd__derive_key(&key, identity.id, &identity.cookie);
    return identity;
}

static void print_down(const Down *down) {
    printf("{\"counter\": %" PRIu64 ", \"offset\": %" PRId64 ", \"ack\": %" PRId64
           ", \"round_trip_ns\": %" PRId64 ", \"stamp\": %" PRId64 ", \"time_ns\": %" PRId64
           ", \"running\": %s, \"data\": \"",
           down->counter, down->piece.offset, down->piece.ack, down->round_trip_ns, down->stamp,
           down->time_ns, down->running ? "true" : "false");
    for (size_t i = 0; i < down->piece.size; i++)
        printf("%02x", down->piece.data[i]);
    puts("\"}");
}

static void read_datagram(const Identity *identity, const char *digits) {
    static uint8_t bytes[MAX_FRAME_BYTES];
    Datagram datagram;
    Received received;
    datagram.size = (size_t)least((int64_t)read_hex(digits, bytes), sizeof datagram.bytes);
    memcpy(datagram.bytes, bytes, datagram.size);
    if (!inputd__read_datagram(&pool, identity, &datagram, &received))
        puts("null");
    else if (received.kind == CHALLENGE)
        print_hex("cookie", received.cookie.bytes, received.cookie.size);
    else if (received.kind == REFUSAL)
        printf("{\"reason\": \"%s\"}\n", inputd_status_text(received.refusal));
    else
        print_down(&received.down);
}

static void write_datagram(const Identity *identity, const char *const *words) {
    Datagram datagram;
    uint8_t data[MAX_PIECE_BYTES];
    uint64_t counter = strtoull(words[1], NULL, 10);
    const char *const *fields = words + 2;
    if (atoi(words[0]) == HELLO) {
        inputd__write_hello(&datagram, identity);
    } else if (atoi(words[0]) == JOIN) {
        Identity resume = {.id = strtoull(fields[2], NULL, 16)};
        Wishes wishes = {strcmp(fields[0], "watch") == 0, atoi(fields[1]),
                         strcmp(fields[3], "game") == 0, strcmp(fields[4], "true") == 0};
        inputd__write_join(&datagram, identity, wishes, resume.id ? &resume : NULL);
    } else if (atoi(words[0]) == UP) {
        Piece piece = {atoll(fields[0]), atoll(fields[1]), data, read_hex(fields[3], data)};
        inputd__write_up(&datagram, identity, counter, piece, atoll(fields[2]));
    } else {
        inputd__write_leave(&datagram, identity, counter);
    }
    print_hex("bytes", datagram.bytes, datagram.size);
}

static void print_welcome(const Message *message) {
    static const char *const features[] = {"", "\"sync\"", "\"game\"", "\"sync\", \"game\""};
    const char *axis;
    printf("{\"epoch\": %" PRId64 ", \"stepped\": %s, \"tick\": %" PRId64
           ", \"player\": %d, \"tick_hz\": %" PRId64 ", \"features\": [%s]",
           message->epoch, message->stepped ? "true" : "false", message->line.tick,
           message->line.player, message->table.tick_hz, features[message->features]);
    for (size_t i = 0; (axis = inputd__table_name(&message->table, INPUTD_AXES, i)); i++)
        if (message->totals_since[i])
            printf(", \"totals_since.%zu\": %" PRId64, i, message->totals_since[i]);
    puts("}");
}

static void print_part(const Message *part) {
    printf("{\"data\": \"");
    for (size_t i = 0; i < part->contents.size; i++)
        printf("%02x", (uint8_t)part->contents.as.bytes[i]);
    puts(part->is_last ? "\", \"last\": true}" : "\"}");
}

/* What it holds is read through a whole client, in the sessions. */
static void print_legend(const Message *message) {
    static char text[256]; /* so that some do not fit */
    static Legend legend = {.text = text, .capacity = sizeof text};
    Caption caption;
    inputd__apply_legend(&legend, &message->contents);
    inputd__find_caption(&legend, SECTION_ACTIONS, "the last, or none", &caption);
    printf("{\"players\": %" PRIu64 "}\n", message->players);
}

static void print_polled(const Polled *polled) {
    printf("{\"number\": %" PRId64 ", \"tick\": %" PRId64 ", \"leads\": %s, \"in_step\": %s}\n",
           polled->number, polled->tick, polled->leads ? "true" : "false",
           polled->in_step ? "true" : "false");
}

static void read_message(const char *digits) {
    static Message message;
    /* Of the very size, so that the sanitizer sees a read past its end. */
    uint8_t *bytes = malloc(digits ? strlen(digits) / 2 : 0);
    if (!inputd__read_message(&pool, bytes, read_hex(digits, bytes), &message))
        puts("null");
    else if (message.type == MESSAGE_LINE)
        print_line(&message.line);
    else if (message.type == MESSAGE_WELCOME)
        print_welcome(&message);
    else if (message.type == MESSAGE_POLLED)
        print_polled(&message.polled);
    else if (message.type == MESSAGE_REJECTED)
        print_text("text", message.line.reason);
    else if (message.type == MESSAGE_PART)
        print_part(&message);
    else if (message.type == MESSAGE_LEGEND)
        print_legend(&message);
    else if (message.type == MESSAGE_SETTLED)
        printf("{\"ack\": %" PRId64 ", \"tick\": %" PRId64 "}\n", message.ack, message.line.tick);
    else if (message.type == MESSAGE_STEPPED)
        printf("{\"tick\": %" PRId64 "}\n", message.line.tick);
    else
        puts("{}");
    free(bytes);
}

/* From the words request TYPE NAME NUMBER SECOND_NUMBER X Y AT_TICK SWITCHES, and then the texts,
 * the pairs of a tune or an input, or the data in hexadecimal. */
static void write_request(const Words *words) {
    static Connection connection;
    static uint8_t bytes[MAX_PACKED_BYTES], data[MAX_PIECE_BYTES];
    inputd_control controls[MAX_WORDS];
    const char *const *at = words->at, *const *rest = at + 9;
    Request request = {.type = (RequestType)atoi(at[1]),
                       .name = optional(at[2]),
                       .number = atoll(at[3]),
                       .second_number = atoll(at[4]),
                       .amounts = {atof(at[5]), atof(at[6])},
                       .at_tick = atoll(at[7]),
                       .axis = strstr(at[8], "axis"),
                       .keep = strstr(at[8], "keep"),
                       .swap = strstr(at[8], "swap"),
                       .texts = *rest ? rest : NULL,
                       .controls = controls,
                       .count = words->count - 9};
    if (request.type == REQUEST_TUNE)
        request.tuned = read_tuning(rest, &request.tuning);
    if (request.type == REQUEST_INPUT)
        request.count = read_controls(rest, controls);
    if (request.type == REQUEST_CONFIG || request.type == REQUEST_LOAD_BINDINGS) {
        request.data = (const char *)data;
        request.data_size = read_hex(*rest, data);
    }
    connection.unacknowledged = 0;
    inputd__queue_map(&connection, bytes,
                      inputd__write_request(&request, bytes, sizeof bytes).size);
    print_hex("bytes", connection.outbox, connection.unacknowledged);
}

static void obey_as(Identity identity, const Words *words) {
    if (starts_with(words, "derive"))
        print_hex("bytes", identity.key.bytes, KEY_BYTES);
    else if (starts_with(words, "read"))
        read_datagram(&identity, words->at[4]);
    else
        write_datagram(&identity, words->at + 4);
}

int main(void) {
    Words words;
    while (read_words(&words)) {
        if (starts_with(&words, "message"))
            read_message(words.at[1]);
        else if (starts_with(&words, "request"))
            write_request(&words);
        else
            obey_as(identify(words.at + 1), &words);
    }
    return 0;
}
