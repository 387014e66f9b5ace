/* Writes one msgpack map of at most 15 fields into a fixed buffer.
 * Text that is not UTF-8 is repaired, since it would make the whole map malformed. */
#ifndef INPUTD_WRITER_H
#define INPUTD_WRITER_H

#include "inputd.h"

typedef struct {
    uint8_t *bytes;
    size_t size, capacity;
    bool overflowed;
} Writer;

Writer inputd__begin_map(uint8_t *bytes, size_t capacity);
void inputd__put_int(Writer *map, const char *key, uint64_t value);
void inputd__put_float(Writer *map, const char *key, double value);
void inputd__put_bool(Writer *map, const char *key, bool value);
void inputd__put_text(Writer *map, const char *key, const char *text);
void inputd__put_sized_text(Writer *map, const char *key, const char *text, size_t size);
void inputd__put_texts(Writer *map, const char *key, const char *const *texts, size_t count);
/* Both as a map. The first takes its keys and values in turn. */
void inputd__put_text_pairs(Writer *map, const char *key, const char *const *texts, size_t pairs);
void inputd__put_controls(Writer *map, const char *key, const inputd_control *controls,
                          size_t count);
void inputd__put_bytes(Writer *map, const char *key, const uint8_t *bytes, size_t size);

#endif
