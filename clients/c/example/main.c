/* Prints what player 1 does until the daemon stops: inputd_example [ADDRESS] */
#define _POSIX_C_SOURCE 199309L
#include <inputd.h>
#include <stdio.h>

#ifdef _WIN32
#include <windows.h>
#else
#include <time.h>
#endif

/* A game would draw here, and wait for the display. */
static void draw(void) {
    fflush(stdout);
#ifdef _WIN32
    Sleep(16);
#else
    nanosleep(&(struct timespec){.tv_nsec = 16000000}, NULL);
#endif
}

/* False once the daemon has said goodbye. */
static bool run_frame(inputd_client *client) {
    const inputd_line *line;
    while ((line = inputd_poll(client))) {
        if (line->type == INPUTD_LINE_TRIGGER && !line->synthetic)
            printf("%s on tick %lld\n", line->name, (long long)line->tick);
        else if (line->type == INPUTD_LINE_MISSED)
            printf("%s was missed: %s\n", line->name, line->reason);
        else if (line->type == INPUTD_LINE_GOODBYE)
            return false;
    }
    const inputd_player *player = inputd_get_player(client, 1);
    if (inputd_is_charging(player, "heavy"))
        printf("heavy has charged for %lld ticks\n", (long long)inputd_charge(player, "heavy"));
    return true;
}

int main(int argc, char **argv) {
    inputd_options options = INPUTD_OPTIONS_INIT;
    options.address = argc > 1 ? argv[1] : NULL;
    options.sync = true;

    inputd_client *client;
    inputd_status status = inputd_connect(&client, &options);
    if (status != INPUTD_OK) {
        fprintf(stderr, "inputd: %s\n", inputd_status_text(status));
        return 1;
    }
    while (run_frame(client))
        draw();
    inputd_close(client);
    return 0;
}
