/* The C client of inputd. The manual is docs/c.md.
 *
 * Use a client from one thread at a time, in the process that connected it. Only inputd_connect
 * allocates. No call keeps a pointer that it is given. Text is UTF-8.
 *
 * Later versions may add functions, add values at the end of an enum, and add fields at the end of
 * inputd_options and inputd_line. Nothing here is removed or changes its meaning.
 */
#ifndef INPUTD_H
#define INPUTD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(INPUTD_EXPORTS)
#define INPUTD_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define INPUTD_API __attribute__((visibility("default")))
#else
#define INPUTD_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct inputd_client inputd_client;
typedef struct inputd_player inputd_player;

typedef enum inputd_status {
    INPUTD_OK,
    INPUTD_PENDING,      /* not yet: poll, and call again */
    INPUTD_DISCONNECTED, /* there is no connection just now */
    INPUTD_UNREACHABLE,
    INPUTD_REFUSED_KEY,
    INPUTD_REFUSED_KEYLESS,
    INPUTD_REFUSED_VERSION,
    INPUTD_REFUSED_OWNED,
    INPUTD_REFUSED_FULL,
    INPUTD_REFUSED_PLAYER,
    INPUTD_REFUSED_OTHER,
    INPUTD_BAD_ADDRESS,
    INPUTD_BAD_KEY,
    INPUTD_BAD_ARGUMENT,
    INPUTD_UNKNOWN_HOST,
    INPUTD_UNKNOWN_NAME,
    INPUTD_NOT_OWNER,
    INPUTD_NOT_STEPPED,
    INPUTD_NO_ROOM,
    INPUTD_NO_KEY_SUPPORT,
    INPUTD_SYSTEM_ERROR,
    INPUTD_UNREADABLE_KEY_FILE,
    INPUTD_BAD_KEY_FILE,
    INPUTD_FORKED,
    INPUTD_REFUSED_CONFIG, /* the options' `error` has the place and the cause */
    INPUTD_OLD_DAEMON,     /* the call needs the feature `game`, which the daemon lacks */
    INPUTD_UNKNOWN_CONTROL
} inputd_status;

/* A sentence for the user, in static storage. */
INPUTD_API const char *inputd_status_text(inputd_status status);

/* ---- Connecting */

#define INPUTD_ANY_PLAYER 0

/* Start from INPUTD_OPTIONS_INIT. */
typedef struct inputd_options {
    size_t size; /* tells a later library which fields this program knows */
    int player;  /* INPUTD_ANY_PLAYER owns the lowest free one, or watches all */
    bool watch;  /* own no player */
    int timeout_ms;
    /* HOST, HOST:PORT or [IPV6]:PORT. NULL is INPUTD_ADDRESS, or else 127.0.0.1:7477. */
    const char *address;
    /* As `inputd keygen` prints it. NULL is INPUTD_KEY, or else the file INPUTD_KEY_FILE. */
    const char *key;
    bool sync; /* the game's frame is the tick: a poll has the input up to that moment */
    /* The path of the game's own config. With config_data, it is only what errors call that. */
    const char *config;
    const void *config_data; /* the file's bytes, for a game that has it in an archive */
    size_t config_size;
    /* Where to write, on any failure, a sentence for the user. It is cut to fit. */
    char *error;
    size_t error_size;
} inputd_options;

/* clang-format off */
#define INPUTD_OPTIONS_INIT {sizeof(inputd_options), 1, false, 5000, NULL, NULL, false, \
                             NULL, NULL, 0, NULL, 0}
/* clang-format on */

/* Blocks until connected. NULL options are the defaults. On failure *client is NULL. */
INPUTD_API inputd_status inputd_connect(inputd_client **client, const inputd_options *options);

/* Waits up to 1 s for the last commands to arrive, and frees the client. NULL is allowed. */
INPUTD_API void inputd_close(inputd_client *client);

/* False while the client is reconnecting, which it does by itself. */
INPUTD_API bool inputd_is_connected(const inputd_client *client);

/* Whether this client's frames lead the ticks. */
INPUTD_API bool inputd_is_synced(const inputd_client *client);

/* Whether the latest daemon has the feature `game`, which the calls marked (game) need.
 * Without it, those that give a status give INPUTD_OLD_DAEMON, and the others read neutral. */
INPUTD_API bool inputd_has_game(const inputd_client *client);

/* ---- Lines */

/* Ignore a type that you do not know. */
typedef enum inputd_line_type {
    INPUTD_LINE_BEGIN,
    INPUTD_LINE_TRIGGER,
    INPUTD_LINE_END,
    INPUTD_LINE_INTERRUPT,
    INPUTD_LINE_CANCEL,
    INPUTD_LINE_MISSED,
    INPUTD_LINE_AXIS,
    INPUTD_LINE_PLUG,
    INPUTD_LINE_UNPLUG,
    INPUTD_LINE_PAUSED,
    INPUTD_LINE_REBOUND,
    INPUTD_LINE_TABLE,
    INPUTD_LINE_GAP,
    INPUTD_LINE_GOODBYE,
    INPUTD_LINE_REFUSED, /* of a command or a reconnect; `reason` is a text for the log */
    INPUTD_LINE_MOTION,  /* for the sum that loses nothing, call inputd_delta */
    INPUTD_LINE_DEVICE,  /* `name` is the family that the player now uses */
    INPUTD_LINE_TIME_SCALE,
    INPUTD_LINE_RUMBLE,
    INPUTD_LINE_LISTEN_CANCELLED,
    INPUTD_LINE_WARNING /* a binding was refused or skipped; `reason` is a text for the log */
} inputd_line_type;

/* A 1-D axis has only x. */
typedef struct inputd_vector {
    double x, y;
} inputd_vector;

typedef struct inputd_named_axis {
    const char *name;
    int dimensions;
    inputd_vector value;
} inputd_named_axis;

/* Where a field does not apply, a number is -1, a vector is 0, a string is "" and an array is
 * empty. */
typedef struct inputd_line {
    inputd_line_type type;
    int player;
    int64_t tick;
    int64_t time_ns;
    int64_t input_ns;
    int64_t id;     /* of the activation */
    int64_t charge; /* in ticks */
    int64_t ticks;  /* of a pause */
    double strength;
    const char *name; /* of the action, axis or pad */
    const char *reason;
    const char *by;
    const inputd_named_axis *axes; /* of a trigger, all of them; of an axis line, that one */
    size_t axis_count;
    const char *const *bindings;
    size_t binding_count;
    bool synthetic; /* no press is behind this edge */

    bool axis;           /* `name`, of a rebound or a cancelled listen, is an axis or a side */
    bool heard;          /* this rebound ends a listen */
    const char *control; /* the binding behind a begin, a trigger or a miss */
    int64_t fraction;    /* of a synthetic begin: 256ths of a tick charged beyond `charge` */
    const char *const *conflicts; /* of a rebound: what now shares a binding with it */
    size_t conflict_count;
    inputd_vector delta, total; /* of motion: on this tick, and in the daemon's whole run */
    double scale;               /* of time */
    double low, high;           /* of a rumble */
    int64_t duration_ms;
} inputd_line;

/* The next line, valid until the next call, or NULL.
 * Each frame, call it until it gives NULL: that run of calls is one poll.
 * It never blocks, except that with `sync` a poll's first call may wait for up to 4 ms. */
INPUTD_API const inputd_line *inputd_poll(inputd_client *client);

/* Keeps the connection until there is something to poll (true) or the time is up (false).
 * Here and elsewhere, a negative time-out never ends. */
INPUTD_API bool inputd_wait(inputd_client *client, int timeout_ms);

/* Keeps the player while the game does not poll, as on a loading screen. Never blocks.
 * Call it between polls, at least four times a second. Lines wait for the next poll, but after 3 s
 * they give way to a gap "unpolled" and a snapshot, so that no old press comes back. */
INPUTD_API void inputd_keep_alive(inputd_client *client);

/* Under a stepped clock, allows so many more ticks and waits until they have run; then poll.
 * After INPUTD_PENDING, poll and call it again with 0 ticks. */
INPUTD_API inputd_status inputd_step(inputd_client *client, int64_t ticks, int timeout_ms);

/* ---- State, as of the last line polled or skipped by inputd_keep_alive.
 * A NULL player or an unknown name reads neutral. */

/* Valid until inputd_close. NULL if the client does not follow that player.
 * INPUTD_ANY_PLAYER is the only one that it follows. */
INPUTD_API const inputd_player *inputd_get_player(const inputd_client *client, int number);
INPUTD_API int inputd_player_number(const inputd_player *player);

INPUTD_API bool inputd_is_active(const inputd_player *player, const char *action);
INPUTD_API bool inputd_is_charging(const inputd_player *player, const char *action);
INPUTD_API bool inputd_just_triggered(const inputd_player *player, const char *action);
INPUTD_API bool inputd_just_ended(const inputd_player *player, const char *action);
INPUTD_API int64_t inputd_charge(const inputd_player *player, const char *action);
INPUTD_API double inputd_strength(const inputd_player *player, const char *action);
INPUTD_API inputd_vector inputd_axis(const inputd_player *player, const char *name);
/* (game) How far a motion axis has moved since the poll before the last. */
INPUTD_API inputd_vector inputd_delta(const inputd_player *player, const char *axis);

typedef enum inputd_names {
    INPUTD_ACTIONS,
    INPUTD_AXES,
    INPUTD_FLAGS,
    INPUTD_CONTEXTS
} inputd_names;

/* The config's names from index 0, and NULL after the last. Valid until the next poll. */
INPUTD_API const char *inputd_name(const inputd_client *client, inputd_names names, size_t index);

/* ---- Prompts (game). The strings are the library's, and are valid until the next poll begins.
 * A `name` is an action, or else an axis or a side such as "move.left". */

/* Of the device used last: "xbox", "playstation", "nintendo", "generic" or "keyboard". */
INPUTD_API const char *inputd_family(const inputd_player *player);
/* What that device has printed on it, such as "Cross". "" if nothing is bound there. */
INPUTD_API const char *inputd_prompt(const inputd_player *player, const char *name);
/* The bindings in force from index 0, as a config writes them, and NULL after the last. */
INPUTD_API const char *inputd_binding(const inputd_player *player, const char *name, size_t index);
/* The same two, for an axis that has the name of an action. */
INPUTD_API const char *inputd_axis_prompt(const inputd_player *player, const char *axis);
INPUTD_API const char *inputd_axis_binding(const inputd_player *player, const char *axis,
                                           size_t index);

/* ---- Time */

INPUTD_API int inputd_tick_hz(const inputd_client *client);
INPUTD_API int64_t inputd_tick(const inputd_client *client);
/* An estimate of the daemon's game time now. Less a line's time_ns, it is that line's age. */
INPUTD_API int64_t inputd_time_ns(const inputd_client *client);
INPUTD_API int64_t inputd_round_trip_ns(const inputd_client *client);

/* ---- Commands. None blocks. Each takes effect on the next tick, or on at_tick if that is later.
 */

#define INPUTD_NOW 0

INPUTD_API inputd_status inputd_flag(inputd_client *client, const char *name, bool on,
                                     int64_t at_tick);
INPUTD_API inputd_status inputd_trigger(inputd_client *client, const char *action, int64_t at_tick);
INPUTD_API inputd_status inputd_finish(inputd_client *client, const char *action, int64_t at_tick);
INPUTD_API inputd_status inputd_interrupt(inputd_client *client, const char *action,
                                          int64_t at_tick);
INPUTD_API inputd_status inputd_clear(inputd_client *client, int64_t at_tick);
INPUTD_API inputd_status inputd_capture(inputd_client *client, bool on, int64_t at_tick);
INPUTD_API inputd_status inputd_context(inputd_client *client, const char *name, int64_t at_tick);
INPUTD_API inputd_status inputd_pause(inputd_client *client, int64_t ticks, int64_t at_tick);
/* (game) From 0, which is a pause, to 4. */
INPUTD_API inputd_status inputd_time_scale(inputd_client *client, double scale, int64_t at_tick);
/* (game) The heavy motor and the light one, each from 0 to 1, for up to 30 s. */
INPUTD_API inputd_status inputd_rumble(inputd_client *client, double low, double high,
                                       double seconds, int64_t at_tick);
/* (game) Exchanges the pads of two seats, of which either may be empty. */
INPUTD_API inputd_status inputd_seat(inputd_client *client, int from_seat, int to_seat);

/* ---- A controls menu. `action` may also be an axis or a side (game). */

/* NULL bindings restore the config's. */
INPUTD_API inputd_status inputd_rebind(inputd_client *client, const char *action,
                                       const char *const *bindings, size_t count, int64_t at_tick);
/* (game) The same, for an axis that has the name of an action. */
INPUTD_API inputd_status inputd_rebind_axis(inputd_client *client, const char *axis,
                                            const char *const *bindings, size_t count,
                                            int64_t at_tick);

/* Binds it to the next control pressed. A NULL action stops listening. */
INPUTD_API inputd_status inputd_listen(inputd_client *client, const char *action, int64_t at_tick);

#define INPUTD_LISTEN_KEEP 1 /* replace only the bindings on the same kind of device */
#define INPUTD_LISTEN_SWAP 2 /* whatever had the new control gets the old one */
#define INPUTD_LISTEN_AXIS 4 /* the axis is meant, though an action has its name */

/* (game) `flags` are those above. Any of up to 16 controls in `cancel` ends it with no change. */
INPUTD_API inputd_status inputd_listen_with(inputd_client *client, const char *action,
                                            unsigned flags, const char *const *cancel,
                                            size_t cancel_count, int64_t at_tick);
/* (game) The name given to either, until a poll brings the end of that; otherwise NULL.
 * Valid until the next poll or listen. */
INPUTD_API const char *inputd_listening(const inputd_player *player);

typedef struct inputd_tuning {
    double scale;    /* from 0 to 1,000 */
    double deadzone; /* from 0 to 0.9 */
    bool invert_x, invert_y;
} inputd_tuning;

#define INPUTD_TUNE_SCALE 1
#define INPUTD_TUNE_DEADZONE 2
#define INPUTD_TUNE_INVERT_X 4
#define INPUTD_TUNE_INVERT_Y 8

/* (game) Sets the `fields` named, of those above. With 0 and NULL, restores the config's. */
INPUTD_API inputd_status inputd_tune(inputd_client *client, const char *axis, unsigned fields,
                                     const inputd_tuning *tuning, int64_t at_tick);
INPUTD_API inputd_tuning inputd_get_tuning(const inputd_player *player, const char *axis);

/* (game) The player's rebinds and tuning. *text is valid until the next poll begins, and is NULL
 * on failure. Loading "" restores the config's. */
INPUTD_API inputd_status inputd_save_bindings(const inputd_player *player, const char **text);
INPUTD_API inputd_status inputd_load_bindings(inputd_client *client, const char *text,
                                              int64_t at_tick);

/* ---- The game's window (game). Pass on every event, before the poll.
 * A key that nothing binds leaves the game only while it listens, or without its name. */

/* A key such as "key_space", a button such as "mouse_left", or a notch: "wheel_up", "wheel_down".
 */
INPUTD_API inputd_status inputd_key(inputd_client *client, const char *name, bool down);
/* That name for a USB usage number, which is SDL's scancode, in static storage; or NULL. */
INPUTD_API const char *inputd_key_name(int scancode);

typedef struct inputd_control {
    const char *name;
    double value; /* from 0 to 1 */
} inputd_control;

/* The same for several changes in order, or for keys that tell how far they are down. */
INPUTD_API inputd_status inputd_input(inputd_client *client, const inputd_control *changes,
                                      size_t count);

/* Of "mouse" in counts, or of "gyro" in degrees. It is summed, and goes with the poll at the
 * latest. */
INPUTD_API inputd_status inputd_move(inputd_client *client, const char *name, double dx, double dy);
/* Sends that sum now. With two players, flush the second before polling the first. */
INPUTD_API void inputd_flush(inputd_client *client);

/* Voids what keys and mouse buttons hold, so that no charge fires. */
INPUTD_API inputd_status inputd_focus_lost(inputd_client *client);
/* What the player's layout has printed on a key, in up to 24 bytes. NULL or "" restores its own. */
INPUTD_API inputd_status inputd_key_label(inputd_client *client, const char *key,
                                          const char *label);

#ifdef __cplusplus
}
#endif

#endif
