/* One player's state, as the lines so far have shown it. */
#ifndef INPUTD_PLAYER_H
#define INPUTD_PLAYER_H

#include "table.h"

enum { MAX_PADS = 16 };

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
    int64_t charge, charge_since; /* the begin's, and its unpaused tick; or the trigger's */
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

struct inputd_player {
    const World *world;
    int number;
    Pause pause;
    size_t open_count, latch_count, axis_count, pad_count, unclosed_count;
    Axis axes[MAX_AXES];
    Latch latches[MAX_ACTIONS];
    Activation open[MAX_ACTIONS]; /* in the order they began */
    Unclosed unclosed[MAX_ACTIONS];
    char pads[MAX_PADS][PAD_NAME_SIZE];
};

/* False if the line does not fit, and is to be dropped. */
bool inputd__apply_line(inputd_player *player, const inputd_line *line);

/* Keeps the latches. */
void inputd__reset_player(inputd_player *player);
void inputd__drop_unknown_axes(inputd_player *player);

/* NULL if the action is idle. */
const Activation *inputd__find_open(const inputd_player *player, const char *action);
void inputd__latch(inputd_player *player, const inputd_line *edge);
int64_t inputd__charge_at(const inputd_player *player, const Activation *open, int64_t tick);
int64_t inputd__pause_left(const inputd_player *player, int64_t tick);

#endif
