/* Gives POSIX and Windows one set of names, for platform.c. */
#ifndef INPUTD_SYSTEM_H
#define INPUTD_SYSTEM_H

#ifdef _WIN32

#include <winsock2.h>
#include <ws2tcpip.h>
#include <windows.h>
#include <bcrypt.h>

#include "platform.h"

typedef SOCKET Handle;
typedef int TransferSize;
#define NO_HANDLE INVALID_SOCKET
#define close_handle closesocket
#define poll_handles WSAPoll
#define HAS_FINE_TIMERS false /* a wait of 1 ms may take 15.6 */

static bool start_sockets(void) {
    WSADATA data;
    return WSAStartup(MAKEWORD(2, 2), &data) == 0;
}

static void stop_sockets(void) {
    WSACleanup();
}

static bool configure(Handle handle) {
    u_long on = 1;
    SetHandleInformation((HANDLE)handle, HANDLE_FLAG_INHERIT, 0);
    return ioctlsocket(handle, (long)FIONBIO, &on) == 0;
}

static int64_t process_id(void) {
    return GetCurrentProcessId();
}

static bool would_block(void) {
    return WSAGetLastError() == WSAEWOULDBLOCK;
}

static bool fill_with_random(void *bytes, size_t size) {
    return BCryptGenRandom(NULL, bytes, (ULONG)size, BCRYPT_USE_SYSTEM_PREFERRED_RNG) == 0;
}

static int64_t read_clock_ns(void) {
    LARGE_INTEGER count, hz;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&hz);
    return count.QuadPart / hz.QuadPart * SECOND_NS +
           count.QuadPart % hz.QuadPart * SECOND_NS / hz.QuadPart;
}

#else

#define _DEFAULT_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "platform.h"

typedef int Handle;
typedef size_t TransferSize;
#define NO_HANDLE (-1)
#define close_handle close
#define poll_handles poll
#define HAS_FINE_TIMERS true

static bool start_sockets(void) {
    return true;
}

static void stop_sockets(void) {
}

static bool configure(Handle handle) {
    return fcntl(handle, F_SETFD, FD_CLOEXEC) == 0 && fcntl(handle, F_SETFL, O_NONBLOCK) == 0;
}

static int64_t process_id(void) {
    return getpid();
}

static bool would_block(void) {
    return errno == EAGAIN || errno == EWOULDBLOCK;
}

static bool fill_with_random(void *bytes, size_t size) {
    return getentropy(bytes, size) == 0;
}

static int64_t read_clock_ns(void) {
    struct timespec now;
#ifdef CLOCK_BOOTTIME /* counts a suspend, after which the socket holds old presses */
    clock_gettime(CLOCK_BOOTTIME, &now);
#else
    clock_gettime(CLOCK_MONOTONIC, &now);
#endif
    return now.tv_sec * SECOND_NS + now.tv_nsec;
}

#endif
#endif
