#include "text.h"

#include <stdint.h>
#include <string.h>

/* The size of the first character, or 0 if it is not well formed. */
static size_t measure_character(const uint8_t *text, size_t size) {
    static const uint32_t lowest[] = {0, 0x80, 0x800, 0x10000};
    uint32_t point = text[0];
    if (point < 0x80)
        return 1;
    size_t more = point >= 0xf0 ? 3 : point >= 0xe0 ? 2 : 1;
    if (point < 0xc0 || point > 0xf7 || size <= more)
        return 0;
    point &= 0x3fu >> more;
    for (size_t i = 1; i <= more; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        point = point << 6 | (text[i] & 0x3fu);
    }
    bool is_surrogate = point >= 0xd800 && point <= 0xdfff;
    return point < lowest[more] || point > 0x10ffff || is_surrogate ? 0 : 1 + more;
}

static size_t count_valid_bytes(const char *text, size_t size) {
    size_t valid = 0, more;
    while (valid < size && (more = measure_character((const uint8_t *)text + valid, size - valid)))
        valid += more;
    return valid;
}

bool inputd__is_utf8(const char *text, size_t size) {
    return count_valid_bytes(text, size) == size;
}

void inputd__repair_utf8(char *text, size_t size) {
    for (size_t at = 0; (at += count_valid_bytes(text + at, size - at)) < size;)
        text[at] = '?';
}

void inputd__mask_control_characters(char *text) {
    for (unsigned char *at = (unsigned char *)text; *at; at++) {
        if (*at < 0x20 || *at == 0x7f)
            *at = '?';
        else if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0)
            at[0] = at[1] = '?';
    }
}

void inputd__copy_text(char *copy, size_t capacity, const char *text) {
    size_t size = strlen(text);
    if (size >= capacity)
        size = count_valid_bytes(text, capacity - 1);
    memmove(copy, text, size);
    copy[size] = '\0';
}
