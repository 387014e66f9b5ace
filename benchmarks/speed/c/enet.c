/* enet HOST [PORT]: one reliable ENet channel. With a port it sends, and without it receives.
 * Both ends are served every millisecond, and at once when a datagram comes or a message is due.
 */
#include "baseline.h"

#include <enet/enet.h>
#include <poll.h>

#define MILLISECOND_NS 1000000L

static Message message;

static void serve_until(ENetHost *host, int timer, int64_t deadline_ns) {
    struct pollfd waits[] = {{host->socket, POLLIN, 0}, {timer, POLLIN, 0}};
    for (int64_t now = now_ns(); now < deadline_ns; now = now_ns()) {
        for (ENetEvent event; CHECK(enet_host_service(host, &event, 0));) {
            if (event.type != ENET_EVENT_TYPE_RECEIVE) continue;
            print_arrival((Message *)event.packet->data);
            enet_packet_destroy(event.packet);
        }
        int64_t next_ns = now - now % MILLISECOND_NS + MILLISECOND_NS;
        set_timer(timer, next_ns < deadline_ns ? next_ns : deadline_ns);
        CHECK(poll(waits, 2, -1));
    }
}

static void send_all(ENetHost *host, int timer, const ENetAddress *address) {
    ENetPeer *peer = enet_host_connect(host, address, 1, 0);
    while (peer->state != ENET_PEER_STATE_CONNECTED)
        serve_until(host, timer, now_ns() + MILLISECOND_NS);
    while (read_next(&message)) {
        serve_until(host, timer, message.deadline_ns);
        enet_peer_send(peer, 0, enet_packet_create(&message, message.bytes, ENET_PACKET_FLAG_RELIABLE));
        enet_host_flush(host);
    }
}

int main(int argc, char **argv) {
    CHECK(enet_initialize());
    int sends = argc == 3, timer = new_timer();
    ENetAddress address = {inet_addr(argv[1]), sends ? atoi(argv[2]) : 0};
    ENetHost *host = enet_host_create(sends ? NULL : &address, 1, 1, 0, 0);
    if (!host) return 1;
    if (sends) send_all(host, timer, &address);
    else print_port(host->socket);
    serve_until(host, timer, INT64_MAX);
}
