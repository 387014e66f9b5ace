/* Writes one msgpack map of at most 15 fields into a fixed buffer. */
#ifndef INPUTD_WRITER_H
#define INPUTD_WRITER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint8_t *bytes;
    size_t size, capacity;
    bool overflowed;
} Writer;

Writer inputd__begin_map(uint8_t *bytes, size_t capacity);
void inputd__put_int(Writer *map, const char *key, uint64_t value);
void inputd__put_bool(Writer *map, const char *key, bool value);
void inputd__put_text(Writer *map, const char *key, const char *text);
void inputd__put_texts(Writer *map, const char *key, const char *const *texts, size_t count);
void inputd__put_bytes(Writer *map, const char *key, const uint8_t *bytes, size_t size);

#endif
