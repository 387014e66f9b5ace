/* What the baselines share. Every time is a reading of CLOCK_MONOTONIC, in nanoseconds.
 *
 * A sender takes "DEADLINE BYTES" lines on standard input, and sends one message at each deadline.
 * A receiver prints its port, and then "DEADLINE ARRIVAL" for each message, until it is killed.
 */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

#define SECOND_NS 1000000000L

typedef struct {
    int64_t deadline_ns, woke_ns, bytes;
    char padding[1200];
} Message; /* only the first `bytes` of it are sent */

#define HEAD_BYTES (3 * sizeof(int64_t))

static inline long checked(long result, const char *what) {
    if (result < 0) {
        perror(what);
        exit(1);
    }
    return result;
}
#define CHECK(call) checked((call), #call)

static inline int64_t now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECOND_NS + now.tv_nsec;
}

static inline int new_timer(void) { return CHECK(timerfd_create(CLOCK_MONOTONIC, 0)); }

static inline void set_timer(int timer, int64_t deadline_ns) {
    struct itimerspec when = {.it_value = {deadline_ns / SECOND_NS, deadline_ns % SECOND_NS}};
    CHECK(timerfd_settime(timer, TFD_TIMER_ABSTIME, &when, NULL));
}

/* Returns the time of waking. */
static inline int64_t sleep_until(int timer, int64_t deadline_ns) {
    uint64_t expiries;
    set_timer(timer, deadline_ns);
    CHECK(read(timer, &expiries, sizeof expiries));
    return now_ns();
}

static inline int read_next(Message *message) {
    return scanf("%ld %ld", &message->deadline_ns, &message->bytes) == 2;
}

static inline struct sockaddr_in address_of(const char *host, const char *port) {
    return (struct sockaddr_in){AF_INET, htons(atoi(port)), {inet_addr(host)}, {0}};
}

static inline int connected(int type, const char *host, const char *port) {
    struct sockaddr_in address = address_of(host, port);
    int fd = CHECK(socket(AF_INET, type, 0));
    CHECK(connect(fd, (struct sockaddr *)&address, sizeof address));
    return fd;
}

static inline int bound(int type, const char *host) {
    struct sockaddr_in address = address_of(host, "0");
    int fd = CHECK(socket(AF_INET, type, 0));
    CHECK(bind(fd, (struct sockaddr *)&address, sizeof address));
    return fd;
}

static inline void print_port(int fd) {
    struct sockaddr_in address;
    socklen_t size = sizeof address;
    CHECK(getsockname(fd, (struct sockaddr *)&address, &size));
    setlinebuf(stdout);
    printf("%d\n", ntohs(address.sin_port));
}

static inline void print_arrival(const Message *message) {
    printf("%ld %ld\n", message->deadline_ns, now_ns());
}
