/* tcp HOST [PORT]: one stream with TCP_NODELAY. With a port it sends, and without it receives. */
#include "baseline.h"

#include <netinet/tcp.h>

static Message message;

static int without_delay(int tcp) {
    CHECK(setsockopt(tcp, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)));
    return tcp;
}

static void send_all(int tcp) {
    for (int timer = new_timer(); read_next(&message);) {
        sleep_until(timer, message.deadline_ns);
        CHECK(send(tcp, &message, message.bytes, 0));
    }
    pause(); /* the kernel may still be resending */
}

static void receive_all(int listener) {
    CHECK(listen(listener, 1));
    print_port(listener);
    int tcp = without_delay(CHECK(accept(listener, NULL, NULL)));
    while (recv(tcp, &message, HEAD_BYTES, MSG_WAITALL) == HEAD_BYTES) {
        CHECK(recv(tcp, message.padding, message.bytes - HEAD_BYTES, MSG_WAITALL));
        print_arrival(&message);
    }
}

int main(int argc, char **argv) {
    if (argc == 3) send_all(without_delay(connected(SOCK_STREAM, argv[1], argv[2])));
    else receive_all(bound(SOCK_STREAM, argv[1]));
}
