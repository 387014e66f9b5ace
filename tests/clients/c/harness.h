/* What the test programs share: instructions in, JSON lines out. */
#ifndef HARNESS_H
#define HARNESS_H

#include <inputd.h>

enum { MAX_WORDS = 256 };

typedef struct {
    const char *at[MAX_WORDS + 1]; /* ends in NULL */
    size_t count;
} Words;

/* Call first. It gives stdio buffers, so that it never allocates. */
void start_harness(void);
size_t count_allocations(void);

bool read_words(Words *words);
bool starts_with(const Words *words, const char *verb);
size_t read_hex(const char *digits, uint8_t *bytes);
/* Both read pairs of words, up to a NULL. The first gives the fields, the second their number. */
unsigned read_tuning(const char *const *words, inputd_tuning *tuning);
size_t read_controls(const char *const *words, inputd_control *controls);

void print_hex(const char *key, const uint8_t *bytes, size_t size);
void print_text(const char *key, const char *text);
void print_refusal(const char *reason, const char *message);
void print_line(const inputd_line *line);
/* How many of the lines printed so far hold the word, in quotes. */
int count_printed(const char *word);
void print_poll(inputd_client *client);

/* The questions and the commands of tests/conformance/README.md. Beyond those, `axis:NAME` means
 * the axis and not the action, `scancode N` presses that key, and `flush` sends the motion. */
inputd_status obey(inputd_client *client, Words *words);

#endif
