/* Forks while attack is active, and prints what the parent sees: forking ADDRESS */
#define _DEFAULT_SOURCE
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness.h"

static void poll_until(inputd_client *client, bool is_active) {
    while (inputd_is_active(inputd_get_player(client, 1), "attack") != is_active) {
        inputd_wait(client, -1);
        print_poll(client);
    }
}

static int be_the_child(inputd_client *client) {
    bool is_right = !inputd_is_connected(client) && inputd_clear(client, 0) == INPUTD_FORKED &&
                    inputd_step(client, 1, -1) == INPUTD_FORKED;
    inputd_keep_alive(client);
    while (inputd_poll(client)) {
    }
    is_right &= !inputd_is_active(inputd_get_player(client, 1), "attack");
    is_right &= !inputd_wait(client, -1);
    inputd_close(client);
    return !is_right;
}

int main(int argc, char **argv) {
    inputd_options options = INPUTD_OPTIONS_INIT;
    inputd_client *client;
    int status = 0;
    options.address = argv[argc - 1];
    options.timeout_ms = 60000;
    start_harness();
    if (inputd_connect(&client, &options) != INPUTD_OK)
        return 1;
    poll_until(client, true);
    if (fork() == 0)
        _exit(be_the_child(client));
    if (fork() == 0) {
        inputd_close(client);
        _exit(0);
    }
    for (int each; wait(&each) > 0;)
        status |= each;
    printf("{\"children\": %d}\n", status);
    poll_until(client, false);
    inputd_close(client);
    return 0;
}
