#include "player.h"

#include <string.h>

#include "text.h"

/* Far beyond any true value, and low enough that no product overflows. */
#define MAX_GAINED_TICKS (INT64_MAX / 8)

static void remove_item(void *items, size_t item_size, size_t *count, size_t index) {
    char *item = (char *)items + index * item_size;
    memmove(item, item + item_size, (--*count - index) * item_size);
}

static int64_t paused_ticks_before(const Pause *pause, int64_t tick) {
    return pause->earlier_ticks + least(most(tick - pause->tick, 0), pause->ticks);
}

static int64_t unpaused_tick(const inputd_player *player, int64_t tick) {
    return most(tick - paused_ticks_before(&player->pause, tick), 0);
}

int64_t inputd__pause_left(const inputd_player *player, int64_t tick) {
    return most(player->pause.ticks - most(tick - player->pause.tick, 0), 0);
}

/* Takes the action's index in the table, and leaves its limit aside. */
static Charge count_charge(const inputd_player *player, const Activation *open, int index,
                           int64_t tick) {
    bool is_unscaled = index != ABSENT && player->world->table.is_unscaled[index];
    int64_t rate = is_unscaled ? TICK_PARTS : player->parts_a_tick;
    int64_t ticks =
        least(most(unpaused_tick(player, tick) - open->charge_since, 0), MAX_GAINED_TICKS);
    int64_t parts = open->fraction + ticks % TICK_PARTS * rate;
    int64_t gained = ticks / TICK_PARTS * rate + parts / TICK_PARTS;
    return (Charge){open->charge + least(gained, INT64_MAX - open->charge), parts % TICK_PARTS};
}

Charge inputd__charge_at(const inputd_player *player, const Activation *open, int64_t tick) {
    const Table *table = &player->world->table;
    int index = inputd__table_index(table, INPUTD_ACTIONS, open->action);
    if (open->active)
        return (Charge){open->charge, 0};
    Charge charge = count_charge(player, open, index, tick);
    if (index != ABSENT)
        charge.ticks = least(charge.ticks, table->max_charge_ticks[index]);
    return charge;
}

const Activation *inputd__find_open(const inputd_player *player, const char *action) {
    for (size_t i = 0; player && action && i < player->open_count; i++)
        if (!player->open[i].closed && strcmp(player->open[i].action, action) == 0)
            return &player->open[i];
    return NULL;
}

static const Latch *find_latch(const inputd_player *player, const char *action) {
    for (size_t i = 0; player && action && i < player->latch_count; i++)
        if (strcmp(player->latches[i].action, action) == 0)
            return &player->latches[i];
    return NULL;
}

static const Axis *find_axis(const inputd_player *player, const char *name) {
    for (size_t i = 0; player && name && i < player->axis_count; i++)
        if (strcmp(player->axes[i].name, name) == 0)
            return &player->axes[i];
    return NULL;
}

void inputd__latch(inputd_player *player, const inputd_line *edge) {
    bool triggered = edge->type == INPUTD_LINE_TRIGGER && !edge->synthetic;
    bool ended = edge->type == INPUTD_LINE_END || edge->type == INPUTD_LINE_INTERRUPT;
    const Latch *known = find_latch(player, edge->name);
    size_t index = known ? (size_t)(known - player->latches) : player->latch_count;
    if (!(triggered || ended) || index == MAX_ACTIONS)
        return;
    Latch *latch = &player->latches[index];
    if (!known) {
        *latch = (Latch){.triggered = false};
        strcpy(latch->action, edge->name);
        player->latch_count++;
    }
    latch->ended |= ended;
    if (triggered) {
        latch->triggered = true;
        latch->charge = most(edge->charge, 0);
        latch->strength = edge->strength > 0 ? edge->strength : 0;
    }
}

static void copy_axis(Axis *copy, const inputd_named_axis *axis, int64_t input_ns) {
    *copy = (Axis){.dimensions = axis->dimensions, .value = axis->value, .input_ns = input_ns};
    strcpy(copy->name, axis->name);
}

static void apply_values(Activation *open, const inputd_line *edge) {
    open->active = edge->type == INPUTD_LINE_TRIGGER;
    open->input_ns = edge->input_ns;
    open->charge = most(edge->charge, 0);
    open->fraction = least(most(edge->fraction, 0), TICK_PARTS - 1);
    open->strength = edge->strength;
    inputd__copy_text(open->control, CHORD_SIZE, edge->control);
    open->axis_count = edge->axis_count;
    for (size_t i = 0; i < edge->axis_count; i++)
        copy_axis(&open->axes[i], &edge->axes[i], ABSENT);
}

static bool begin(inputd_player *player, const inputd_line *edge) {
    if (player->open_count == MAX_ACTIONS)
        return false;
    Activation *open = &player->open[player->open_count++];
    strcpy(open->action, edge->name);
    open->closed = false;
    open->id = edge->id;
    open->begin_input_ns = edge->input_ns;
    open->charge_since = unpaused_tick(player, edge->tick);
    apply_values(open, edge);
    strcpy(open->begin_control, open->control);
    return true;
}

static bool apply_edge(inputd_player *player, const inputd_line *edge) {
    const Activation *open = inputd__find_open(player, edge->name);
    if (!open)
        return edge->type == INPUTD_LINE_BEGIN && begin(player, edge);
    bool needs_active = edge->type == INPUTD_LINE_END || edge->type == INPUTD_LINE_INTERRUPT;
    if (edge->type == INPUTD_LINE_BEGIN || open->id != edge->id || open->active != needs_active)
        return false;
    size_t index = (size_t)(open - player->open);
    inputd__latch(player, edge);
    if (edge->type == INPUTD_LINE_TRIGGER)
        apply_values(&player->open[index], edge);
    else
        remove_item(player->open, sizeof *open, &player->open_count, index);
    return true;
}

static void move_axis(inputd_player *player, const inputd_line *line) {
    const Axis *known = find_axis(player, line->name);
    size_t index = known ? (size_t)(known - player->axes) : player->axis_count;
    if (index == MAX_AXES)
        return;
    copy_axis(&player->axes[index], &line->axes[0], line->input_ns);
    player->axis_count += !known;
}

static void unplug(inputd_player *player, const char *name) {
    for (size_t i = 0; i < player->pad_count; i++) {
        if (strcmp(player->pads[i], name) == 0) {
            remove_item(player->pads, PAD_NAME_SIZE, &player->pad_count, i);
            return;
        }
    }
}

static void start_pause(inputd_player *player, const inputd_line *line) {
    int64_t earlier_ticks = least(paused_ticks_before(&player->pause, line->tick), line->tick);
    player->pause = (Pause){line->tick, line->ticks, earlier_ticks};
}

/* What has been charged so far was charged at the old rate. */
static void scale_time(inputd_player *player, const inputd_line *line) {
    for (Activation *open = player->open; open < player->open + player->open_count; open++) {
        if (open->active)
            continue;
        int index = inputd__table_index(&player->world->table, INPUTD_ACTIONS, open->action);
        Charge charge = count_charge(player, open, index, line->tick);
        open->charge = charge.ticks;
        open->fraction = charge.fraction;
        open->charge_since = most(open->charge_since, unpaused_tick(player, line->tick));
    }
    double scale = is_within(line->scale, 0, MAX_TIME_SCALE) ? line->scale : 1;
    player->parts_a_tick = (int64_t)(scale * TICK_PARTS + 0.5);
}

bool inputd__apply_line(inputd_player *player, const inputd_line *line) {
    if (line->type <= INPUTD_LINE_CANCEL)
        return apply_edge(player, line);
    if (line->type == INPUTD_LINE_AXIS)
        move_axis(player, line);
    else if (line->type == INPUTD_LINE_PAUSED)
        start_pause(player, line);
    else if (line->type == INPUTD_LINE_MOTION)
        inputd__apply_motion(&player->totals, line, true);
    else if (line->type == INPUTD_LINE_TIME_SCALE)
        scale_time(player, line);
    else if (line->type == INPUTD_LINE_DEVICE)
        inputd__copy_text(player->family, NAME_SIZE, line->name);
    else if (line->type == INPUTD_LINE_UNPLUG)
        unplug(player, line->name);
    else if (line->type == INPUTD_LINE_PLUG && player->pad_count < MAX_PADS)
        strcpy(player->pads[player->pad_count++], line->name);
    return true;
}

static bool ends_listening(const inputd_player *player, const inputd_line *line) {
    if (line->type == INPUTD_LINE_GAP || line->type == INPUTD_LINE_GOODBYE)
        return strcmp(line->reason, "silence") != 0;
    if (line->player != player->number ||
        !(line->heard || line->type == INPUTD_LINE_LISTEN_CANCELLED))
        return false;
    const char *name = player->listening, *dot = strrchr(name, '.');
    size_t size = strlen(line->name);
    bool is_its_side =
        line->axis && dot && (size_t)(dot - name) == size && !memcmp(name, line->name, size);
    return is_its_side || strcmp(name, line->name) == 0;
}

void inputd__note_given(inputd_player *player, const inputd_line *line) {
    if (*player->listening && ends_listening(player, line))
        *player->listening = '\0';
}

void inputd__reset_player(inputd_player *player) {
    player->open_count = player->axis_count = player->pad_count = 0;
    player->pause = (Pause){0, 0, 0};
    player->parts_a_tick = TICK_PARTS;
    *player->family = '\0';
}

void inputd__drop_unknown_axes(inputd_player *player) {
    const Table *table = &player->world->table;
    for (size_t i = player->axis_count; i-- > 0;) {
        int index = inputd__table_index(table, INPUTD_AXES, player->axes[i].name);
        if (index == ABSENT || table->dimensions[index] != player->axes[i].dimensions)
            remove_item(player->axes, sizeof(Axis), &player->axis_count, i);
    }
    inputd__forget_totals(&player->totals, table, NULL);
}

int inputd_player_number(const inputd_player *player) {
    return player ? player->number : 0;
}

bool inputd_is_active(const inputd_player *player, const char *action) {
    const Activation *open = inputd__find_open(player, action);
    return open && open->active;
}

bool inputd_is_charging(const inputd_player *player, const char *action) {
    const Activation *open = inputd__find_open(player, action);
    return open && !open->active;
}

bool inputd_just_triggered(const inputd_player *player, const char *action) {
    const Latch *latch = find_latch(player, action);
    return latch && latch->triggered;
}

bool inputd_just_ended(const inputd_player *player, const char *action) {
    const Latch *latch = find_latch(player, action);
    return latch && latch->ended;
}

int64_t inputd_charge(const inputd_player *player, const char *action) {
    const Activation *open = inputd__find_open(player, action);
    const Latch *latch = find_latch(player, action);
    if (latch && latch->triggered)
        return latch->charge;
    return open ? inputd__charge_at(player, open, player->world->tick).ticks : 0;
}

double inputd_strength(const inputd_player *player, const char *action) {
    const Activation *open = inputd__find_open(player, action);
    const Latch *latch = find_latch(player, action);
    if (latch && latch->triggered)
        return latch->strength;
    return open && open->strength > 0 ? open->strength : 0;
}

const char *inputd_listening(const inputd_player *player) {
    return player && *player->listening ? player->listening : NULL;
}

inputd_vector inputd_delta(const inputd_player *player, const char *axis) {
    return player && axis ? inputd__find_delta(&player->totals, axis) : (inputd_vector){0, 0};
}

inputd_vector inputd_axis(const inputd_player *player, const char *name) {
    const Axis *axis = find_axis(player, name);
    return axis && !player->world->in_gap ? axis->value : (inputd_vector){0, 0};
}
