/* timer HZ TICKS: a loop on timerfd, which prints how late each tick was. */
#include "baseline.h"

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    long hz = atol(argv[1]), ticks = atol(argv[2]);
    int64_t *late_ns = calloc(ticks, sizeof *late_ns), origin_ns = now_ns();
    int timer = new_timer();
    for (long tick = 0; tick < ticks; tick++) {
        int64_t deadline_ns = origin_ns + (tick + 1) * SECOND_NS / hz;
        late_ns[tick] = sleep_until(timer, deadline_ns) - deadline_ns;
    }
    for (long tick = 0; tick < ticks; tick++) printf("%ld\n", late_ns[tick]);
}
