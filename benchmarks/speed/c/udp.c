/* udp HOST [PORT]: plain datagrams, each sent once. With a port it sends, and without it receives. */
#include "baseline.h"

static Message message;

static void send_all(int udp) {
    for (int timer = new_timer(); read_next(&message);) {
        sleep_until(timer, message.deadline_ns);
        CHECK(send(udp, &message, message.bytes, 0));
    }
}

static void receive_all(int udp) {
    print_port(udp);
    while (CHECK(recv(udp, &message, sizeof message, 0))) print_arrival(&message);
}

int main(int argc, char **argv) {
    if (argc == 3) send_all(connected(SOCK_DGRAM, argv[1], argv[2]));
    else receive_all(bound(SOCK_DGRAM, argv[1]));
}
