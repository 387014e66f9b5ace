/* mouse HZ REPORTS: writes the kernel's events of a moving mouse, each report as it is due. */
#include "baseline.h"

#include <linux/input.h>

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    long hz = atol(argv[1]), reports = atol(argv[2]);
    struct input_event report[] = {
        {.type = EV_REL, .code = REL_X, .value = 2},
        {.type = EV_REL, .code = REL_Y, .value = -1},
        {.type = EV_SYN, .code = SYN_REPORT},
    };
    int64_t origin_ns = now_ns();
    int timer = new_timer();
    for (long number = 1; number <= reports; number++) {
        int64_t made_ns = sleep_until(timer, origin_ns + number * SECOND_NS / hz);
        for (size_t i = 0; i < sizeof report / sizeof *report; i++) {
            report[i].input_event_sec = made_ns / SECOND_NS;
            report[i].input_event_usec = made_ns % SECOND_NS / 1000;
        }
        if (write(STDOUT_FILENO, report, sizeof report) != sizeof report) return 1;
    }
}
