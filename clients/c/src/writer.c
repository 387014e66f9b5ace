#include "writer.h"

#include <string.h>

#include <msgpack.h>

#include "text.h"

static int append(void *writer, const char *bytes, size_t size) {
    Writer *map = writer;
    map->overflowed |= size > map->capacity - map->size;
    if (map->overflowed)
        return -1;
    memcpy(map->bytes + map->size, bytes, size);
    map->size += size;
    return 0;
}

static void pack_sized_text(msgpack_packer *packer, const char *text, size_t size) {
    Writer *map = packer->data;
    msgpack_pack_str(packer, size);
    msgpack_pack_str_body(packer, text, size);
    if (!map->overflowed)
        inputd__repair_utf8((char *)map->bytes + map->size - size, size);
}

static void pack_text(msgpack_packer *packer, const char *text) {
    pack_sized_text(packer, text, strlen(text));
}

static msgpack_packer begin_field(Writer *map, const char *key) {
    msgpack_packer packer = {map, append};
    map->bytes[0]++; /* a small map's header ends in its number of fields */
    pack_text(&packer, key);
    return packer;
}

Writer inputd__begin_map(uint8_t *bytes, size_t capacity) {
    Writer map = {bytes, 0, capacity, false};
    msgpack_packer packer = {&map, append};
    msgpack_pack_map(&packer, 0);
    return map;
}

void inputd__put_int(Writer *map, const char *key, uint64_t value) {
    msgpack_packer packer = begin_field(map, key);
    msgpack_pack_uint64(&packer, value);
}

void inputd__put_float(Writer *map, const char *key, double value) {
    msgpack_packer packer = begin_field(map, key);
    msgpack_pack_double(&packer, value);
}

void inputd__put_bool(Writer *map, const char *key, bool value) {
    msgpack_packer packer = begin_field(map, key);
    if (value)
        msgpack_pack_true(&packer);
    else
        msgpack_pack_false(&packer);
}

void inputd__put_text(Writer *map, const char *key, const char *text) {
    inputd__put_sized_text(map, key, text, strlen(text));
}

void inputd__put_sized_text(Writer *map, const char *key, const char *text, size_t size) {
    msgpack_packer packer = begin_field(map, key);
    pack_sized_text(&packer, text, size);
}

void inputd__put_texts(Writer *map, const char *key, const char *const *texts, size_t count) {
    msgpack_packer packer = begin_field(map, key);
    msgpack_pack_array(&packer, count);
    for (size_t i = 0; i < count; i++)
        pack_text(&packer, texts[i]);
}

void inputd__put_text_pairs(Writer *map, const char *key, const char *const *texts, size_t pairs) {
    msgpack_packer packer = begin_field(map, key);
    msgpack_pack_map(&packer, pairs);
    for (size_t i = 0; i < 2 * pairs; i++)
        pack_text(&packer, texts[i]);
}

void inputd__put_controls(Writer *map, const char *key, const inputd_control *controls,
                          size_t count) {
    msgpack_packer packer = begin_field(map, key);
    msgpack_pack_map(&packer, count);
    for (size_t i = 0; i < count; i++) {
        pack_text(&packer, controls[i].name);
        msgpack_pack_double(&packer, controls[i].value);
    }
}

void inputd__put_bytes(Writer *map, const char *key, const uint8_t *bytes, size_t size) {
    msgpack_packer packer = begin_field(map, key);
    msgpack_pack_bin(&packer, size);
    msgpack_pack_bin_body(&packer, bytes, size);
}
