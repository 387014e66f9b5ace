/* Turns the inbox into the lines that the game sees, one at a time, and keeps the state. */
#ifndef INPUTD_VIEW_H
#define INPUTD_VIEW_H

#include "inbox.h"
#include "message.h"
#include "player.h"

typedef struct {
    World world;
    inputd_player *players;
    size_t player_count;
    uint64_t welcomes;
    int64_t epoch, newest_tick;

    /* How far the first entry of the inbox has got, since one may give many lines. */
    size_t next_player, next_line;

    inputd_line line;
    inputd_named_axis axes[MAX_AXES];
    Message message;
} View;

/* NULL once the inbox is empty. */
const inputd_line *inputd__next_line(View *view, Inbox *inbox, ValuePool *pool);

/* Takes the first welcome, which gives no line. */
void inputd__open_view(View *view, Inbox *inbox, ValuePool *pool);

inputd_player *inputd__find_player(const View *view, int number);

#endif
