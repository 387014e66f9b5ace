/* game ADDRESS: game.py on the C client. It prints only the time of each poll's oldest edge. */
#include "baseline.h"

#include <inputd.h>

static char output[1 << 20]; /* so that nothing is written before the goodbye */

int main(int argc, char **argv) {
    inputd_options options = INPUTD_OPTIONS_INIT;
    inputd_client *client;
    options.address = argv[argc - 1];
    options.timeout_ms = 60000;
    if (inputd_connect(&client, &options) != INPUTD_OK) return 1;
    setvbuf(stdout, output, _IOFBF, sizeof output);
    for (bool said_goodbye = false; !said_goodbye && inputd_wait(client, 10000);) {
        int64_t time_ns = -1;
        for (const inputd_line *line; (line = inputd_poll(client));) {
            if (line->type <= INPUTD_LINE_MISSED && time_ns < 0) time_ns = line->time_ns;
            said_goodbye |= line->type == INPUTD_LINE_GOODBYE;
        }
        if (time_ns >= 0) printf("%ld {\"time_ns\": %ld}\n", now_ns(), time_ns);
    }
    inputd_close(client);
}
