#include "key.h"

#include <string.h>

#include "bytes.h"

#define SPACE " \t\n\v\f\r"

#ifdef INPUTD_KEYS
#include <sodium.h>

static inputd_status read_digits(const char *text, Key *key) {
    size_t size;
    const char *end;
    if (sodium_init() < 0)
        return INPUTD_SYSTEM_ERROR;
    key->present =
        sodium_hex2bin(key->bytes, KEY_BYTES, text, strlen(text), NULL, &size, &end) == 0 &&
        size == KEY_BYTES && end[strspn(end, SPACE)] == '\0';
    return key->present ? INPUTD_OK : INPUTD_BAD_KEY;
}

static Key hmac(const Key *key, const uint8_t *bytes, size_t size) {
    Key digest = {key->present, {0}};
    if (key->present)
        crypto_auth_hmacsha256(digest.bytes, bytes, size, key->bytes);
    return digest;
}

static bool macs_equal(const uint8_t *a, const uint8_t *b) {
    return crypto_verify_16(a, b) == 0;
}

#else

static inputd_status read_digits(const char *text, Key *key) {
    (void)text, (void)key;
    return INPUTD_NO_KEY_SUPPORT;
}

static Key hmac(const Key *key, const uint8_t *bytes, size_t size) {
    (void)key, (void)bytes, (void)size;
    return (Key){false, {0}};
}

static bool macs_equal(const uint8_t *a, const uint8_t *b) {
    return memcmp(a, b, MAC_BYTES) == 0;
}

#endif

inputd_status inputd__parse_key(const char *text, Key *key) {
    *key = (Key){false, {0}};
    text = text ? text + strspn(text, SPACE) : "";
    return *text ? read_digits(text, key) : INPUTD_OK;
}

Key inputd__derive_key(const Key *key, uint64_t id, const Cookie *cookie) {
    enum { LABEL_BYTES = 6 };
    uint8_t input[LABEL_BYTES + ID_BYTES + MAX_COOKIE_BYTES] = "inputd";
    store_big_endian(input + LABEL_BYTES, ID_BYTES, id);
    memcpy(input + LABEL_BYTES + ID_BYTES, cookie->bytes, cookie->size);
    return hmac(key, input, LABEL_BYTES + ID_BYTES + cookie->size);
}

void inputd__sign(const Key *key, uint8_t *datagram, size_t size) {
    Key digest = hmac(key, datagram, size);
    memcpy(datagram + size, digest.bytes, MAC_BYTES);
}

bool inputd__is_signed(const Key *key, const uint8_t *datagram, size_t size) {
    Key digest = hmac(key, datagram, size);
    return macs_equal(datagram + size, digest.bytes);
}
