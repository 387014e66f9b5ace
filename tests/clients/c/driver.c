/* The driver of tests/conformance. It also fails if anything allocates after connecting. */
#define _POSIX_C_SOURCE 199309L
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "harness.h"

static bool syncs;

static int refuse(inputd_status status, const char *message) {
    static const char *const reasons[INPUTD_UNKNOWN_CONTROL + 1] = {
        [INPUTD_UNREACHABLE] = "unreachable", [INPUTD_REFUSED_KEY] = "key",
        [INPUTD_REFUSED_KEYLESS] = "key",     [INPUTD_REFUSED_VERSION] = "version",
        [INPUTD_REFUSED_OWNED] = "owned",     [INPUTD_REFUSED_FULL] = "full",
        [INPUTD_REFUSED_PLAYER] = "player",   [INPUTD_UNKNOWN_HOST] = "unreachable",
        [INPUTD_REFUSED_CONFIG] = "config",
    };
    print_refusal(reasons[status] ? reasons[status] : "setting", message);
    return 1;
}

static inputd_status step(inputd_client *client, int64_t ticks) {
    inputd_status status;
    do {
        status = inputd_step(client, ticks, -1);
        print_poll(client);
        ticks = 0;
    } while (status == INPUTD_PENDING);
    return status;
}

static void run_frames(inputd_client *client, int count) {
    for (; count > 0; count--) {
        if (syncs)
            nanosleep(&(struct timespec){.tv_nsec = 16000000}, NULL);
        else
            inputd_wait(client, -1);
        print_poll(client);
    }
}

static inputd_status until(inputd_client *client, const char *word, int count) {
    while (count_printed(word) < count)
        run_frames(client, 1);
    return INPUTD_OK;
}

static void print_synced(inputd_client *client, bool must_lead) {
    while (must_lead && !inputd_is_synced(client))
        run_frames(client, 1);
    printf("{\"synced\": %s}\n", inputd_is_synced(client) ? "true" : "false");
}

static inputd_status obey_all(inputd_client *client) {
    Words words;
    inputd_status status = INPUTD_OK;
    while (status == INPUTD_OK && read_words(&words)) {
        if (starts_with(&words, "step"))
            status = step(client, atoll(words.at[1]));
        else if (starts_with(&words, "until"))
            status = until(client, words.at[1], atoi(words.at[2]));
        else if (starts_with(&words, "frames"))
            run_frames(client, atoi(words.at[1]));
        else if (starts_with(&words, "lead") || starts_with(&words, "synced"))
            print_synced(client, starts_with(&words, "lead"));
        else
            status = obey(client, &words);
        if (status == INPUTD_OLD_DAEMON) {
            print_text("lacks", "game");
            status = INPUTD_OK;
        }
    }
    return status;
}

int main(int argc, char **argv) {
    inputd_options options = INPUTD_OPTIONS_INIT;
    options.address = strcmp(argv[1], "-") == 0 ? NULL : argv[1];
    options.watch = strcmp(argv[2], "watch") == 0;
    options.sync = syncs = strcmp(argv[2], "sync") == 0;
    options.player = atoi(argv[3]);
    options.timeout_ms = atoi(argv[4]);
    options.key = argc > 5 ? argv[5] : NULL;
    options.config = getenv("DRIVER_CONFIG");
    char error[1024];
    options.error = error;
    options.error_size = sizeof error;

    start_harness();
    size_t before = count_allocations();
    inputd_client *client;
    inputd_status status = inputd_connect(&client, &options);
    if (status != INPUTD_OK)
        return refuse(status, error);
    size_t connected = count_allocations();

    printf("{\"connected\": %d}\n",
           inputd_player_number(inputd_get_player(client, INPUTD_ANY_PLAYER)));
    status = obey_all(client);
    inputd_close(client);
    if (connected == before || count_allocations() != connected) {
        fprintf(stderr, "%zu allocations to connect, and %zu after\n", connected - before,
                count_allocations() - connected);
        return 2;
    }
    return status == INPUTD_OK ? 0 : refuse(status, inputd_status_text(status));
}
