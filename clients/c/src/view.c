#include "view.h"

#include <string.h>

/* What came of working on an entry. */
typedef enum { NO_LINE, LAST_LINE, MORE_LINES } Outcome;

inputd_player *inputd__find_player(const View *view, int number) {
    for (size_t i = 0; i < view->player_count; i++)
        if (view->players[i].number == number)
            return &view->players[i];
    return NULL;
}

static inputd_line *make_line(View *view, inputd_line_type type, int64_t tick) {
    view->line = inputd__blank_line(type);
    view->line.tick = tick;
    view->line.time_ns = inputd__time_of_tick_ns(view->world.table.tick_hz, tick);
    return &view->line;
}

static inputd_line *make_edge(View *view, inputd_line_type type, int64_t tick,
                              const Activation *open) {
    inputd_line *edge = make_line(view, type, tick);
    edge->name = open->action;
    edge->id = open->id;
    edge->synthetic = true;
    return edge;
}

static void make_closing(View *view, int player, const Activation *open, const char *reason) {
    inputd_line_type type = open->active ? INPUTD_LINE_INTERRUPT : INPUTD_LINE_CANCEL;
    make_edge(view, type, view->world.tick, open)->player = player;
    view->line.reason = reason;
}

static void attach_axes(View *view, const Axis *axes, size_t count) {
    for (size_t i = 0; i < count; i++)
        view->axes[i] = (inputd_named_axis){axes[i].name, axes[i].dimensions, axes[i].value};
    view->line.axes = view->axes;
    view->line.axis_count = count;
}

static bool close_one(View *view, const char *reason) {
    for (size_t p = 0; p < view->player_count; p++) {
        inputd_player *player = &view->players[p];
        for (size_t i = 0; i < player->open_count; i++) {
            if (!player->open[i].closed) {
                player->open[i].closed = true;
                make_closing(view, player->number, &player->open[i], reason);
                inputd__latch(player, &view->line);
                return true;
            }
        }
    }
    return false;
}

/* Closes what is open, and then gives a gap or a goodbye. */
static Outcome break_off(View *view, const Entry *entry, inputd_line_type type,
                         const char *reason) {
    view->world.tick = most(view->world.tick, entry->tick);
    if (close_one(view, type == INPUTD_LINE_GAP ? "gap" : "shutdown"))
        return MORE_LINES;
    for (size_t i = 0; type == INPUTD_LINE_GOODBYE && i < view->player_count; i++)
        inputd__forget_totals(&view->players[i].totals, NULL, NULL);
    view->world.in_gap = true;
    view->line = inputd__blank_line(type);
    view->line.reason = reason;
    return LAST_LINE;
}

static bool reopen_axis(View *view, const Axis *axis) {
    make_line(view, INPUTD_LINE_AXIS, view->newest_tick)->name = axis->name;
    view->line.input_ns = axis->input_ns;
    attach_axes(view, axis, 1);
    return axis->value.x != 0 || axis->value.y != 0;
}

static bool reopen_begin(View *view, const inputd_player *player, Activation *open) {
    inputd_line *edge = make_edge(view, INPUTD_LINE_BEGIN, view->newest_tick, open);
    edge->input_ns = open->begin_input_ns;
    Charge charge = inputd__charge_at(player, open, view->newest_tick);
    edge->charge = charge.ticks;
    edge->fraction = charge.fraction ? charge.fraction : ABSENT;
    edge->control = open->begin_control;
    open->closed = false;
    return true;
}

static bool reopen_trigger(View *view, const Activation *open) {
    inputd_line *edge = make_edge(view, INPUTD_LINE_TRIGGER, view->newest_tick, open);
    edge->input_ns = open->input_ns;
    edge->charge = open->charge;
    edge->strength = open->strength;
    edge->control = open->control;
    attach_axes(view, open->axes, open->axis_count);
    return open->active;
}

static bool reopen_total(View *view, const Total *total) {
    inputd_line *line = make_line(view, INPUTD_LINE_MOTION, view->newest_tick);
    line->name = total->axis;
    line->total = total->total;
    line->input_ns = total->input_ns;
    line->synthetic = true;
    return !total->is_forgotten;
}

/* A snapshot has a place for each pad, the device, the time scale, the pause and each axis, two for
 * each activation, and one for each total. */
static size_t count_places(const inputd_player *player) {
    return player->pad_count + 3 + player->axis_count + 2 * player->open_count +
           player->totals.count;
}

/* False if the place is empty. */
static bool reopen_place(View *view, inputd_player *player, size_t place) {
    if (place < player->pad_count) {
        make_line(view, INPUTD_LINE_PLUG, view->newest_tick)->name = player->pads[place];
        return true;
    }
    place -= player->pad_count;
    if (place-- == 0) {
        make_line(view, INPUTD_LINE_DEVICE, view->newest_tick)->name = player->family;
        return *player->family != '\0';
    }
    if (place-- == 0) {
        double scale = (double)player->parts_a_tick / TICK_PARTS;
        make_line(view, INPUTD_LINE_TIME_SCALE, view->newest_tick)->scale = scale;
        return player->parts_a_tick != TICK_PARTS;
    }
    if (place-- == 0) {
        inputd_line *paused = make_line(view, INPUTD_LINE_PAUSED, view->newest_tick);
        paused->ticks = inputd__pause_left(player, view->newest_tick);
        return paused->ticks > 0;
    }
    if (place < player->axis_count)
        return reopen_axis(view, &player->axes[place]);
    place -= player->axis_count;
    if (place >= 2 * player->open_count)
        return reopen_total(view, &player->totals.each[place - 2 * player->open_count]);
    Activation *open = &player->open[place / 2];
    return place % 2 ? reopen_trigger(view, open) : reopen_begin(view, player, open);
}

static Outcome reopen(View *view) {
    view->world.in_gap = false;
    for (; view->next_player < view->player_count; view->next_player++, view->next_line = 0) {
        inputd_player *player = &view->players[view->next_player];
        while (view->next_line < count_places(player)) {
            if (reopen_place(view, player, view->next_line++)) {
                view->line.player = player->number;
                return MORE_LINES;
            }
        }
    }
    return NO_LINE;
}

static void apply_table(View *view, const Table *table) {
    view->world.table = *table;
    inputd__learn_names(&view->known, table);
    for (size_t i = 0; i < view->player_count; i++)
        inputd__drop_unknown_axes(&view->players[i]);
}

static void start_over(View *view, const Message *welcome) {
    const Table *same_run = welcome->epoch == view->stream.epoch ? &welcome->table : NULL;
    view->world.tick = view->newest_tick = most(welcome->line.tick, 0);
    view->world.in_gap = false;
    view->stream = (Stream){view->stream.welcomes + 1, welcome->epoch};
    for (size_t i = 0; i < view->player_count; i++) {
        inputd__reset_player(&view->players[i]);
        inputd__forget_totals(&view->players[i].totals, same_run, welcome->totals_since);
    }
}

/* The game may answer the gap with commands, so its tick is already the new stream's. */
static Outcome apply_welcome(View *view, const Message *welcome) {
    if (view->next_line++ == 0) {
        view->line = inputd__blank_line(INPUTD_LINE_GAP);
        view->line.reason = welcome->epoch == view->stream.epoch ? "reconnect" : "restart";
        start_over(view, welcome);
        return MORE_LINES;
    }
    bool differs = memcmp(&view->world.table, &welcome->table, sizeof(Table)) != 0;
    apply_table(view, &welcome->table);
    make_line(view, INPUTD_LINE_TABLE, view->world.tick);
    return differs ? LAST_LINE : NO_LINE;
}

static Outcome apply_player_line(View *view, const inputd_line *line, bool is_stale) {
    inputd_player *player = inputd__find_player(view, line->player);
    if (!player)
        return NO_LINE;
    /* The first snapshot tells of motion from before the game, and is needed even if it is stale.
     */
    if (line->type == INPUTD_LINE_MOTION && line->synthetic && view->stream.welcomes == 1) {
        inputd__apply_motion(&player->totals, line, false);
        return is_stale ? NO_LINE : LAST_LINE;
    }
    if (is_stale)
        return NO_LINE;
    const Activation *open = inputd__find_open(player, line->name);
    if (line->type == INPUTD_LINE_BEGIN && open) {
        make_closing(view, player->number, open, "gap");
        view->line.name = line->name; /* outlasts the activation */
        inputd__apply_line(player, &view->line);
        return MORE_LINES;
    }
    return inputd__apply_line(player, line) ? LAST_LINE : NO_LINE;
}

static Outcome apply_message(View *view, const Entry *entry, bool is_stale) {
    const Message *message = &view->message;
    if (message->type == MESSAGE_WELCOME)
        return apply_welcome(view, message);
    if (message->line.type == INPUTD_LINE_GOODBYE)
        return break_off(view, entry, INPUTD_LINE_GOODBYE, "");
    view->line = message->line;
    view->newest_tick = most(view->newest_tick, view->line.tick);
    view->world.tick = most(view->world.tick, view->line.tick);
    if (view->line.type == INPUTD_LINE_TABLE)
        apply_table(view, &message->table);
    if (view->line.player == ABSENT)
        return LAST_LINE;
    return apply_player_line(view, &message->line, is_stale);
}

static Outcome tell_refusal(View *view, const Entry *entry, const uint8_t *text) {
    view->line = inputd__blank_line(INPUTD_LINE_REFUSED);
    view->line.reason = memcpy(view->message.text, text, entry->size);
    return LAST_LINE;
}

static Outcome pop_entry(View *view, const Inbox *inbox, ValuePool *pool) {
    Entry entry;
    const uint8_t *message = inputd__inbox_peek(inbox, &entry);
    if (entry.type == ENTRY_SILENCE)
        return break_off(view, &entry, INPUTD_LINE_GAP, "silence");
    if (entry.type == ENTRY_REOPENING)
        return reopen(view);
    if (entry.type == ENTRY_REFUSAL)
        return tell_refusal(view, &entry, message);
    inputd__read_message(pool, message, entry.size, &view->message);
    return apply_message(view, &entry, inbox->start < inbox->stale_end);
}

static const inputd_line *pop_line(View *view, Inbox *inbox, ValuePool *pool) {
    while (!inputd__inbox_is_empty(inbox)) {
        Outcome outcome = pop_entry(view, inbox, pool);
        if (outcome != MORE_LINES) {
            inputd__inbox_pop(inbox);
            view->next_player = view->next_line = 0;
        }
        if (outcome != NO_LINE)
            return &view->line;
    }
    return NULL;
}

static void note_unclosed(inputd_player *player) {
    for (const Activation *open = player->open; open < player->open + player->open_count; open++) {
        if (open->closed || player->unclosed_count == MAX_ACTIONS)
            continue;
        Unclosed *unclosed = &player->unclosed[player->unclosed_count++];
        *unclosed = (Unclosed){.active = open->active, .id = open->id};
        strcpy(unclosed->action, open->action);
    }
}

/* The deltas of lines that were skipped stay, since nothing may be dropped from their sum. */
void inputd__begin_poll(View *view) {
    for (size_t i = 0; i < view->player_count; i++) {
        view->players[i].latch_count = 0;
        if (view->skipped.stage == SKIPPED_NOTHING)
            inputd__clear_deltas(&view->players[i].totals);
    }
}

void inputd__skip_lines(View *view, Inbox *inbox, ValuePool *pool) {
    Skipped *skipped = &view->skipped;
    if (inputd__inbox_is_empty(inbox))
        return;
    for (size_t i = 0; i < view->player_count && skipped->stage == SKIPPED_NOTHING; i++) {
        note_unclosed(&view->players[i]);
        inputd__clear_deltas(&view->players[i].totals);
    }
    skipped->stage = OWES_CLOSINGS;
    while (pop_line(view, inbox, pool))
        skipped->had_goodbye |= view->line.type == INPUTD_LINE_GOODBYE;
    for (size_t i = 0; i < view->player_count; i++)
        view->players[i].latch_count = 0;
}

static bool close_unclosed(View *view) {
    for (inputd_player *player = view->players; player < view->players + view->player_count;
         player++) {
        if (!player->unclosed_count)
            continue;
        view->closing =
            (Activation){.active = player->unclosed->active, .id = player->unclosed->id};
        strcpy(view->closing.action, player->unclosed->action);
        memmove(player->unclosed, player->unclosed + 1,
                --player->unclosed_count * sizeof(Unclosed));
        make_closing(view, player->number, &view->closing, "gap");
        inputd__latch(player, &view->line);
        return true;
    }
    return false;
}

/* False once nothing is owed. */
static bool make_up_for_skipped(View *view) {
    Skipped *skipped = &view->skipped;
    switch (skipped->stage) {
    case SKIPPED_NOTHING:
        return false;
    case OWES_CLOSINGS:
        if (close_unclosed(view))
            return true;
        view->line = inputd__blank_line(INPUTD_LINE_GAP);
        view->line.reason = "unpolled";
        skipped->stage = OWES_TABLE;
        return true;
    case OWES_TABLE:
        make_line(view, INPUTD_LINE_TABLE, view->world.tick);
        skipped->stage = skipped->had_goodbye ? OWES_GOODBYE : OWES_SNAPSHOT;
        return true;
    case OWES_GOODBYE:
        view->line = inputd__blank_line(INPUTD_LINE_GOODBYE);
        skipped->stage = OWES_SNAPSHOT;
        return true;
    case OWES_SNAPSHOT:
        if (!view->world.in_gap && reopen(view) == MORE_LINES)
            return true;
    }
    view->next_player = view->next_line = 0;
    *skipped = (Skipped){SKIPPED_NOTHING, false};
    return false;
}

const inputd_line *inputd__next_line(View *view, Inbox *inbox, ValuePool *pool) {
    const inputd_line *line = make_up_for_skipped(view) ? &view->line : pop_line(view, inbox, pool);
    if (view->skipped.stage != OWES_CLOSINGS)
        view->seen = view->stream;
    for (size_t i = 0; line && i < view->player_count; i++)
        inputd__note_given(&view->players[i], line);
    return line;
}

void inputd__open_view(View *view, Inbox *inbox, ValuePool *pool) {
    Entry entry;
    const uint8_t *welcome = inputd__inbox_peek(inbox, &entry);
    inputd__read_message(pool, welcome, entry.size, &view->message);
    start_over(view, &view->message);
    apply_table(view, &view->message.table);
    view->seen = view->stream;
    inputd__inbox_pop(inbox);
}
