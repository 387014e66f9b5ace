/* Prints what player 1 does until the daemon stops: inputd_example [ADDRESS] */
#include <inputd.h>
#include <stdio.h>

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

    inputd_client *client;
    inputd_status status = inputd_connect(&client, &options);
    if (status != INPUTD_OK) {
        fprintf(stderr, "inputd: %s\n", inputd_status_text(status));
        return 1;
    }
    while (run_frame(client)) {
        fflush(stdout);
        inputd_wait(client, 100); /* a game would draw here */
    }
    inputd_close(client);
    return 0;
}
