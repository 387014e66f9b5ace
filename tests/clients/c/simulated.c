/* An owner of player 1 whose clock and socket are its standard input: simulated FIRST_ID [KEY
 * [CONFIG]] The config is in hexadecimal. It syncs if the variable SYNC is set, and with RELEASED
 * it has the options of the first release.
 *
 * Defining all of platform.h here keeps the linker from taking the library's own. */
#include <inttypes.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#include "harness.h"
#include "platform.h"

static int64_t clock_ns, arrives_ns;
static uint64_t next_id;
static Datagram arriving;
static bool has_arrived, has_moved;
static inputd_client *client;

int64_t inputd__now_ns(void) {
    return clock_ns;
}

bool inputd__random_id(uint64_t *id) {
    *id = next_id++;
    return true;
}

inputd_status inputd__open_socket(const char *address, int64_t deadline_ns, Socket **udp) {
    (void)address, (void)deadline_ns, (void)udp;
    return INPUTD_OK;
}

void inputd__close_socket(Socket *udp) {
    (void)udp;
}

bool inputd__is_inherited(const Socket *udp) {
    (void)udp;
    return false;
}

bool inputd__renew_socket(Socket *udp) {
    bool renewed = has_moved;
    (void)udp;
    has_moved = false;
    return renewed;
}

void inputd__send(Socket *udp, const Datagram *datagram) {
    (void)udp;
    print_hex("sent", datagram->bytes, datagram->size);
}

bool inputd__receive(Socket *udp, Datagram *datagram) {
    bool received = has_arrived && arrives_ns <= clock_ns;
    (void)udp;
    *datagram = arriving;
    has_arrived &= !received;
    return received;
}

static void run(void) {
    if (client)
        print_poll(client);
}

static bool obey_instruction(void) {
    Words words;
    if (!read_words(&words))
        return false;
    if (starts_with(&words, "receive") || starts_with(&words, "arrive")) {
        arriving.size = read_hex(words.at[1], arriving.bytes);
        has_arrived = true;
        if (starts_with(&words, "receive"))
            run();
    } else if (starts_with(&words, "expect")) {
        arrives_ns = clock_ns + atoi(words.at[1]) * MILLISECOND_NS;
        arriving.size = read_hex(words.at[2], arriving.bytes);
        has_arrived = true;
    } else if (starts_with(&words, "sync")) {
        printf("{\"clock_ns\": %" PRId64 ", \"synced\": %d}\n", clock_ns, inputd_is_synced(client));
    } else if (starts_with(&words, "wait")) {
        for (int ms = atoi(words.at[1]); ms > 0; ms--, run())
            clock_ns += MILLISECOND_NS;
    } else if (starts_with(&words, "keep")) {
        if (client)
            inputd_keep_alive(client);
    } else if (starts_with(&words, "poll")) {
        run();
    } else if (starts_with(&words, "freeze")) {
        clock_ns += atoi(words.at[1]) * MILLISECOND_NS;
    } else if (starts_with(&words, "move") && words.count == 1) {
        has_moved = true;
    } else if (starts_with(&words, "news")) {
        printf("{\"news\": %d}\n", inputd_wait(client, 0));
    } else if (starts_with(&words, "mark")) {
        puts("{\"mark\": true}");
    } else if (starts_with(&words, "time")) {
        printf("{\"now\": [%" PRId64 ", %" PRId64 ", %" PRId64 ", %d]}\n", inputd_tick(client),
               inputd_time_ns(client), inputd_round_trip_ns(client), inputd_is_connected(client));
    } else {
        inputd_status status = obey(client, &words);
        if (status != INPUTD_OK)
            printf("{\"error\": \"%s\"}\n", inputd_status_text(status));
    }
    return true;
}

/* While the library blocks, the instructions go on. */
void inputd__sleep(Socket *udp, int64_t duration_ns) {
    (void)udp;
    if (!obey_instruction())
        clock_ns += duration_ns;
}

void inputd__doze(Socket *udp, int64_t duration_ns) {
    (void)udp;
    clock_ns = least(clock_ns + duration_ns, has_arrived ? arrives_ns : INT64_MAX);
}

int main(int argc, char **argv) {
    inputd_options options = INPUTD_OPTIONS_INIT;
    options.key = argc > 2 ? argv[2] : NULL;
    options.sync = getenv("SYNC") != NULL;
    static uint8_t config[1 << 16];
    options.config_data = argc > 3 ? config : NULL;
    options.config_size = read_hex(argc > 3 ? argv[3] : NULL, config);
    if (getenv("RELEASED"))
        options.size = offsetof(inputd_options, sync);
    next_id = strtoull(argv[1], NULL, 16);
    start_harness();
    inputd_status status = inputd_connect(&client, &options);
    if (status != INPUTD_OK) {
        printf("{\"error\": \"%s\"}\n", inputd_status_text(status));
        return 0;
    }
    size_t connected = count_allocations();
    if (!options.sync) /* or it would be a frame */
        run();
    while (obey_instruction()) {
    }
    puts("{\"closing\": true}");
    inputd_close(client);
    return count_allocations() != connected;
}
