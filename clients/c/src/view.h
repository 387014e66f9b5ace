/* Turns the inbox into the lines that the game sees, one at a time, and keeps the state. */
#ifndef INPUTD_VIEW_H
#define INPUTD_VIEW_H

#include "inbox.h"
#include "message.h"
#include "player.h"

/* What the game is owed for lines that it was not given, in this order. */
typedef enum {
    SKIPPED_NOTHING,
    OWES_CLOSINGS,
    OWES_TABLE,
    OWES_GOODBYE,
    OWES_SNAPSHOT
} SkippedStage;

typedef struct {
    SkippedStage stage;
    bool had_goodbye;
} Skipped;

/* Which of the connections' streams. */
typedef struct {
    uint64_t welcomes;
    int64_t epoch;
} Stream;

typedef struct {
    World world;
    inputd_player *players;
    size_t player_count;
    KnownNames known;
    Stream stream, seen; /* the state's, and that of the last line that the game was given */
    int64_t newest_tick;
    Skipped skipped;

    /* How far the first entry of the inbox has got, since one may give many lines. */
    size_t next_player, next_line;

    inputd_line line;
    Activation closing;
    inputd_named_axis axes[MAX_AXES];
    Message message;
} View;

/* Clears what the last poll latched. */
void inputd__begin_poll(View *view);

/* NULL once the inbox is empty. */
const inputd_line *inputd__next_line(View *view, Inbox *inbox, ValuePool *pool);

/* Empties the inbox into the state. The next lines are then a gap and a snapshot.
 * Not in the middle of a poll. */
void inputd__skip_lines(View *view, Inbox *inbox, ValuePool *pool);

/* Takes the first welcome, which gives no line. */
void inputd__open_view(View *view, Inbox *inbox, ValuePool *pool);

inputd_player *inputd__find_player(const View *view, int number);

#endif
