/* The messages of the daemon's stream. */
#ifndef INPUTD_MESSAGE_H
#define INPUTD_MESSAGE_H

#include "table.h"

typedef enum { MESSAGE_LINE, MESSAGE_WELCOME, MESSAGE_READY, MESSAGE_STEPPED } MessageType;

/* The line's pointers lead into the message itself. */
typedef struct {
    MessageType type;
    inputd_line line; /* also holds the tick and player of the other types */
    int64_t epoch;
    bool stepped;
    Table table;
    inputd_named_axis axes[MAX_AXES];
    const char *bindings[MAX_ITEMS];
    size_t text_size;
    char text[MAX_FRAME_BYTES]; /* each string's terminator takes the room of its header */
} Message;

/* Takes a frame without its length. False if it is to be skipped. */
bool inputd__read_message(ValuePool *pool, const uint8_t *bytes, size_t size, Message *message);

/* A line in which every field is absent. */
inputd_line inputd__blank_line(inputd_line_type type);

#endif
