/* fanout PORT...: sends each message to every one of these ports of 127.0.0.1, in one sendmmsg.
 * Then it reads an answer from each: what has come, once a millisecond, which costs least. */
#include "baseline.h"

enum { MAX_GATHERINGS = 14 };

static Message message, answer;

static struct mmsghdr *headers_for(struct sockaddr_in *addresses, int count, struct iovec *content) {
    struct mmsghdr *headers = calloc(count, sizeof *headers);
    for (int i = 0; i < count; i++)
        headers[i].msg_hdr = (struct msghdr){
            .msg_name = &addresses[i], .msg_namelen = sizeof *addresses,
            .msg_iov = content, .msg_iovlen = 1,
        };
    return headers;
}

int main(int argc, char **argv) {
    int count = argc - 1, udp = bound(SOCK_DGRAM, "127.0.0.1"), buffer_bytes = 2 << 20;
    CHECK(setsockopt(udp, SOL_SOCKET, SO_RCVBUF, &buffer_bytes, sizeof buffer_bytes));
    struct iovec content = {&message, 0}, room = {&answer, sizeof answer};
    struct sockaddr_in *addresses = calloc(2 * count, sizeof *addresses);
    for (int i = 0; i < count; i++) addresses[i] = address_of("127.0.0.1", argv[i + 1]);
    struct mmsghdr *out = headers_for(addresses, count, &content);
    struct mmsghdr *in = headers_for(addresses + count, count, &room);
    for (int timer = new_timer(); read_next(&message);) {
        content.iov_len = message.bytes;
        message.woke_ns = sleep_until(timer, message.deadline_ns);
        if (CHECK(sendmmsg(udp, out, count, 0)) != count) return 1;
        for (int left = count, turn = 0; left > 0 && turn < MAX_GATHERINGS; turn++) {
            if (turn) sleep_until(timer, now_ns() + SECOND_NS / 1000);
            int got = recvmmsg(udp, in, count, MSG_DONTWAIT, NULL);
            left -= got > 0 ? got : 0;
        }
    }
}
