/* One player's state, as the lines so far have shown it. */
#ifndef INPUTD_PLAYER_H
#define INPUTD_PLAYER_H

#include "legend.h"
#include "totals.h"

enum { MAX_PADS = 16, CHORD_SIZE = 4 * (NAME_SIZE + 1) };

/* What the players of a client share. */
typedef struct {
    Table table;
    int64_t tick;
    bool in_gap;
} World;

typedef struct {
    char name[NAME_SIZE];
    int dimensions;
    inputd_vector value;
    int64_t input_ns;
} Axis;

typedef struct {
    char action[NAME_SIZE];
    bool active;
    bool closed; /* by a gap, and kept in case it is reopened */
    int64_t id, begin_input_ns, input_ns;
    int64_t charge, fraction, charge_since; /* as of that unpaused tick; or the trigger's charge */
    char begin_control[CHORD_SIZE], control[CHORD_SIZE];
    double strength;
    size_t axis_count;
    Axis axes[MAX_AXES]; /* the trigger's */
} Activation;

typedef struct {
    char action[NAME_SIZE];
    bool triggered, ended;
    int64_t charge;
    double strength;
} Latch;

/* An activation that the game saw open, and whose end it may have missed. */
typedef struct {
    char action[NAME_SIZE];
    bool active;
    int64_t id;
} Unclosed;

typedef struct {
    int64_t tick, ticks, earlier_ticks;
} Pause;

typedef struct {
    int64_t ticks, fraction;
} Charge;

struct inputd_player {
    const World *world;
    const Legend *legend;
    int number;
    Pause pause;
    int64_t parts_a_tick;           /* the time scale, in 256ths */
    char family[NAME_SIZE];         /* of the last device line */
    char listening[SIDE_NAME_SIZE]; /* or "" */
    Totals totals;
    size_t open_count, latch_count, axis_count, pad_count, unclosed_count;
    Axis axes[MAX_AXES];
    Latch latches[MAX_ACTIONS];
    Activation open[MAX_ACTIONS]; /* in the order they began */
    Unclosed unclosed[MAX_ACTIONS];
    char pads[MAX_PADS][PAD_NAME_SIZE];
};

/* False if the line does not fit, and is to be dropped. */
bool inputd__apply_line(inputd_player *player, const inputd_line *line);

/* The game is being given this line, which may end its listening. */
void inputd__note_given(inputd_player *player, const inputd_line *line);

/* Keeps the latches and the totals. */
void inputd__reset_player(inputd_player *player);
void inputd__drop_unknown_axes(inputd_player *player);

/* NULL if the action is idle. */
const Activation *inputd__find_open(const inputd_player *player, const char *action);
void inputd__latch(inputd_player *player, const inputd_line *edge);
Charge inputd__charge_at(const inputd_player *player, const Activation *open, int64_t tick);
int64_t inputd__pause_left(const inputd_player *player, int64_t tick);

#endif
