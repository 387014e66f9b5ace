/* fanout PORT...: sends each message to every one of these ports of 127.0.0.1, in one sendmmsg. */
#include "baseline.h"

static Message message;

int main(int argc, char **argv) {
    int count = argc - 1, udp = bound(SOCK_DGRAM, "127.0.0.1");
    struct iovec content = {&message, 0};
    struct sockaddr_in *addresses = calloc(count, sizeof *addresses);
    struct mmsghdr *headers = calloc(count, sizeof *headers);
    for (int i = 0; i < count; i++) {
        addresses[i] = address_of("127.0.0.1", argv[i + 1]);
        headers[i].msg_hdr = (struct msghdr){
            .msg_name = &addresses[i], .msg_namelen = sizeof *addresses,
            .msg_iov = &content, .msg_iovlen = 1,
        };
    }
    for (int timer = new_timer(); read_next(&message);) {
        content.iov_len = message.bytes;
        message.woke_ns = sleep_until(timer, message.deadline_ns);
        if (CHECK(sendmmsg(udp, headers, count, 0)) != count) return 1;
    }
}
