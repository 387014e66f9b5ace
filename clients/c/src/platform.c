#include "system.h"

#include <stdlib.h>
#include <string.h>

#define DEFAULT_PORT "7477"
#define LOOK_UP_AGAIN_NS (250 * MILLISECOND_NS)

enum { HOST_SIZE = 256, MAX_PORT = 65535, RECEIVE_BUFFER_BYTES = 256 * 1024 };

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} Address;

struct Socket {
    Handle handle; /* NO_HANDLE until there is a route to the daemon */
    Address daemon, own;
    socklen_t address_size;
    int64_t process;
};

int64_t inputd__now_ns(void) {
    return read_clock_ns();
}

bool inputd__random_id(uint64_t *id) {
    return fill_with_random(id, sizeof *id);
}

static bool is_port(const char *text) {
    long port = strtol(text, NULL, 10);
    return text[strspn(text, "0123456789")] == '\0' && port >= 1 && port <= MAX_PORT;
}

static bool split_address(const char *address, char host[HOST_SIZE], const char **port) {
    const char *colon = strchr(address, ':');
    const char *rest = colon && !strchr(colon + 1, ':') ? colon : strchr(address, '\0');
    const char *end = rest;
    if (*address == '[') {
        end = strchr(++address, ']');
        if (!end)
            return false;
        rest = end + 1;
    }
    if (end == address || end - address >= HOST_SIZE || (*rest && *rest != ':'))
        return false;
    memcpy(host, address, (size_t)(end - address));
    host[end - address] = '\0';
    *port = *rest ? rest + 1 : DEFAULT_PORT;
    return is_port(*port);
}

/* Prefers IPv4, on which the daemon listens by default. */
static inputd_status look_up(const char *address, Socket *udp) {
    char host[HOST_SIZE];
    const char *port;
    struct addrinfo hints = {.ai_socktype = SOCK_DGRAM}, *found;
    if (!split_address(address, host, &port))
        return INPUTD_BAD_ADDRESS;
    if (getaddrinfo(host, port, &hints, &found) != 0)
        return INPUTD_UNKNOWN_HOST;
    const struct addrinfo *best = found;
    for (const struct addrinfo *each = found; each && best->ai_family != AF_INET;
         each = each->ai_next)
        if (each->ai_family == AF_INET)
            best = each;
    memcpy(&udp->daemon, best->ai_addr, best->ai_addrlen);
    udp->address_size = (socklen_t)best->ai_addrlen;
    freeaddrinfo(found);
    return INPUTD_OK;
}

inputd_status inputd__open_socket(const char *address, int64_t deadline_ns, Socket **udp) {
    *udp = calloc(1, sizeof **udp);
    if (!*udp || !start_sockets()) {
        free(*udp);
        *udp = NULL;
        return INPUTD_SYSTEM_ERROR;
    }
    (*udp)->handle = NO_HANDLE;
    (*udp)->process = process_id();
    inputd_status status;
    /* A name may come later, as when containers start together. */
    while ((status = look_up(address, *udp)) == INPUTD_UNKNOWN_HOST &&
           read_clock_ns() < deadline_ns)
        inputd__sleep(*udp, least(deadline_ns - read_clock_ns(), LOOK_UP_AGAIN_NS));
    return status;
}

void inputd__close_socket(Socket *udp) {
    if (udp->handle != NO_HANDLE)
        close_handle(udp->handle);
    free(udp);
    stop_sockets();
}

bool inputd__is_inherited(const Socket *udp) {
    return udp->process != process_id();
}

static bool is_same_host(const Address *a, const Address *b) {
    if (a->any.sa_family == AF_INET)
        return a->v4.sin_addr.s_addr == b->v4.sin_addr.s_addr;
    return memcmp(&a->v6.sin6_addr, &b->v6.sin6_addr, sizeof a->v6.sin6_addr) == 0;
}

bool inputd__renew_socket(Socket *udp) {
    Address own;
    socklen_t size = sizeof own;
    int buffer_bytes = RECEIVE_BUFFER_BYTES;
    Handle fresh = socket(udp->daemon.any.sa_family, SOCK_DGRAM, 0);
    if (fresh == NO_HANDLE)
        return false;
    if (!configure(fresh) || connect(fresh, &udp->daemon.any, udp->address_size) != 0 ||
        getsockname(fresh, &own.any, &size) != 0 ||
        (udp->handle != NO_HANDLE && is_same_host(&own, &udp->own))) {
        close_handle(fresh);
        return false;
    }
    setsockopt(fresh, SOL_SOCKET, SO_RCVBUF, (const char *)&buffer_bytes, sizeof buffer_bytes);
    if (udp->handle != NO_HANDLE)
        close_handle(udp->handle);
    udp->handle = fresh;
    udp->own = own;
    return true;
}

void inputd__send(Socket *udp, const Datagram *datagram) {
    if (udp->handle != NO_HANDLE)
        send(udp->handle, (const char *)datagram->bytes, (TransferSize)datagram->size, 0);
}

bool inputd__receive(Socket *udp, Datagram *datagram) {
    if (udp->handle == NO_HANDLE)
        return false;
    int64_t size = recv(udp->handle, (char *)datagram->bytes, sizeof datagram->bytes, 0);
    datagram->size = (size_t)most(size, 0);
    return size >= 0 || !would_block();
}

void inputd__sleep(Socket *udp, int64_t duration_ns) {
    struct pollfd readable = {udp->handle, POLLIN, 0};
    int duration_ms = (int)((most(duration_ns, 0) + MILLISECOND_NS - 1) / MILLISECOND_NS);
#ifdef _WIN32
    if (udp->handle == NO_HANDLE) { /* WSAPoll would fail at once */
        Sleep((DWORD)duration_ms);
        return;
    }
#endif
    poll_handles(&readable, 1, duration_ms);
}

/* Otherwise the caller spins. To yield could cost a whole time slice on a busy machine. */
void inputd__doze(Socket *udp, int64_t duration_ns) {
    if (HAS_FINE_TIMERS && duration_ns >= MILLISECOND_NS)
        inputd__sleep(udp, duration_ns - duration_ns % MILLISECOND_NS);
}
