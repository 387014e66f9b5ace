/* Big-endian integers outside msgpack. */
#ifndef INPUTD_BYTES_H
#define INPUTD_BYTES_H

#include <stddef.h>
#include <stdint.h>

static inline uint64_t load_big_endian(const uint8_t *bytes, size_t size) {
    uint64_t number = 0;
    for (size_t i = 0; i < size; i++)
        number = number << 8 | bytes[i];
    return number;
}

static inline void store_big_endian(uint8_t *bytes, size_t size, uint64_t number) {
    for (; size > 0; number >>= 8)
        bytes[--size] = (uint8_t)number;
}

#endif
