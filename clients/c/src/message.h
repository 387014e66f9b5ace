/* The messages of the daemon's stream. */
#ifndef INPUTD_MESSAGE_H
#define INPUTD_MESSAGE_H

#include "table.h"

typedef enum {
    MESSAGE_LINE,
    MESSAGE_WELCOME,
    MESSAGE_READY,
    MESSAGE_STEPPED,
    MESSAGE_POLLED,
    MESSAGE_REJECTED,
    MESSAGE_PART,
    MESSAGE_LEGEND,
    MESSAGE_SETTLED
} MessageType;

/* What a daemon may offer beyond the first release, as bits. */
typedef enum { FEATURE_SYNC = 1 << 0, FEATURE_GAME = 1 << 1 } Feature;

typedef struct {
    int64_t number, tick;
    bool leads, in_step;
} Polled;

/* The line's pointers lead into the message itself. */
typedef struct {
    MessageType type;
    inputd_line
        line; /* also holds the tick and player of the other types, and a rejection's text */
    int64_t epoch;
    bool stepped;
    unsigned features; /* those that this library knows */
    Polled polled;
    /* A legend's map, a part's data or the settled text, as long as the pool and the bytes last. */
    Value contents;
    uint64_t players; /* of a legend, as bits from the lowest */
    bool is_last;     /* of a part */
    int64_t ack;      /* of what is settled */
    Table table;
    int64_t totals_since[MAX_AXES]; /* of a welcome, by the index in its table */
    inputd_named_axis axes[MAX_AXES];
    const char *bindings[MAX_ITEMS], *conflicts[MAX_ITEMS];
    size_t text_size;
    char text[MAX_FRAME_BYTES]; /* each string's terminator takes the room of its header */
} Message;

/* Takes a frame without its length, or the whole of some parts. False if it is to be skipped. */
bool inputd__read_message(ValuePool *pool, const uint8_t *bytes, size_t size, Message *message);

/* A line in which every field is absent. */
inputd_line inputd__blank_line(inputd_line_type type);

#endif
