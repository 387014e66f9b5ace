#include "environment.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_ADDRESS "127.0.0.1"
#define BYTE_ORDER_MARKS "\xef\xbb\xbf\xfe\xff"

enum { MAX_KEY_FILE_BYTES = 4096 };

/* NULL if it is empty too. */
static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

const char *inputd__find_address(const char *given) {
    const char *address = given ? given : variable("INPUTD_ADDRESS");
    return address ? address : DEFAULT_ADDRESS;
}

/* Without its zeros and its byte order mark, a key is ASCII in every encoding of Unicode. */
static inputd_status read_key_file(const char *path, Key *key) {
    char text[MAX_KEY_FILE_BYTES + 1];
    FILE *file = fopen(path, "rb");
    if (!file)
        return INPUTD_UNREADABLE_KEY_FILE;
    size_t size = fread(text, 1, sizeof text, file), length = 0;
    bool has_failed = ferror(file);
    fclose(file);
    if (has_failed)
        return INPUTD_UNREADABLE_KEY_FILE;
    if (size > MAX_KEY_FILE_BYTES)
        return INPUTD_BAD_KEY_FILE;
    for (size_t i = 0; i < size; i++)
        if (text[i])
            text[length++] = text[i];
    text[length] = '\0';
    inputd_status status = inputd__parse_key(text + strspn(text, BYTE_ORDER_MARKS), key);
    bool holds_no_key = status == INPUTD_BAD_KEY || (status == INPUTD_OK && !key->present);
    return holds_no_key ? INPUTD_BAD_KEY_FILE : status;
}

inputd_status inputd__find_key(const char *given, Key *key) {
    const char *text = given ? given : variable("INPUTD_KEY");
    const char *path = variable("INPUTD_KEY_FILE");
    return text || !path ? inputd__parse_key(text, key) : read_key_file(path, key);
}
