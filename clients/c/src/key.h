/* Keys, and the MAC at the end of a datagram. */
#ifndef INPUTD_KEY_H
#define INPUTD_KEY_H

#include "inputd.h"
#include "spec.h"

enum { KEY_BYTES = 32, MAC_BYTES = 16, ID_BYTES = 8 };

typedef struct {
    bool present;
    uint8_t bytes[KEY_BYTES];
} Key;

typedef struct {
    size_t size;
    uint8_t bytes[MAX_COOKIE_BYTES];
} Cookie;

/* NULL or blank text is no key. */
inputd_status inputd__parse_key(const char *text, Key *key);

/* The connection key, or with an empty cookie the handshake key. */
Key inputd__derive_key(const Key *key, uint64_t id, const Cookie *cookie);

/* Both take the size without the MAC, which follows. */
void inputd__sign(const Key *key, uint8_t *datagram, size_t size);
bool inputd__is_signed(const Key *key, const uint8_t *datagram, size_t size);

#endif
