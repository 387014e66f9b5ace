/* UTF-8, which is all that a msgpack str may hold. */
#ifndef INPUTD_TEXT_H
#define INPUTD_TEXT_H

#include <stdbool.h>
#include <stddef.h>

bool inputd__is_utf8(const char *text, size_t size);

/* Both put question marks in the place of what is wrong. */
void inputd__repair_utf8(char *text, size_t size);
void inputd__mask_control_characters(char *text);

/* As many whole characters as fit with the terminator. */
void inputd__copy_text(char *copy, size_t capacity, const char *text);

#endif
