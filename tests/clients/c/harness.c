#define _POSIX_C_SOURCE 199309L
#include "harness.h"

#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char transcript[1 << 26];
static size_t transcript_size, allocations;
static inputd_vector totals[16]; /* by the index of the axis */

/* The address sanitizer calls this for every allocation, also those within libc. */
void __sanitizer_malloc_hook(const volatile void *pointer, size_t size) {
    (void)pointer, (void)size;
    allocations++;
}

size_t count_allocations(void) {
    return allocations;
}

void start_harness(void) {
    static char in[BUFSIZ], out[BUFSIZ];
    setvbuf(stdin, in, _IOFBF, sizeof in);
    setvbuf(stdout, out, _IOLBF, sizeof out);
}

bool read_words(Words *words) {
    static char text[1 << 18];
    if (!fgets(text, sizeof text, stdin))
        return false;
    *words = (Words){.count = 0};
    for (char *word = strtok(text, " \n"); word && words->count < MAX_WORDS;
         word = strtok(NULL, " \n"))
        words->at[words->count++] = word;
    return true;
}

bool starts_with(const Words *words, const char *verb) {
    return strcmp(words->at[0], verb) == 0;
}

size_t read_hex(const char *digits, uint8_t *bytes) {
    size_t size = 0;
    for (; digits && digits[0] && digits[1]; digits += 2)
        bytes[size++] = (uint8_t)strtoul((char[]){digits[0], digits[1], '\0'}, NULL, 16);
    return size;
}

void print_hex(const char *key, const uint8_t *bytes, size_t size) {
    printf("{\"%s\": \"", key);
    for (size_t i = 0; i < size; i++)
        printf("%02x", bytes[i]);
    puts("\"}");
}

static void add(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    transcript_size += (size_t)vsprintf(transcript + transcript_size, format, arguments);
    va_end(arguments);
}

static void add_string(const char *text) {
    add("\"");
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        add(*at < ' ' || *at == '"' || *at == '\\' ? "\\u%04x" : "%c", *at);
    add("\"");
}

static void add_text(const char *key, const char *text) {
    if (*text) {
        add(", \"%s\": ", key);
        add_string(text);
    }
}

static void add_int(const char *key, int64_t number) {
    if (number != -1)
        add(", \"%s\": %" PRId64, key, number);
}

static void add_float(const char *before, double number) {
    add(isfinite(number) ? "%s%.17g" : "%snull", before, number);
}

static void add_value(const inputd_named_axis *axis) {
    add_float(axis->dimensions == 2 ? "[" : "", axis->value.x);
    if (axis->dimensions == 2) {
        add_float(", ", axis->value.y);
        add("]");
    }
}

static void add_axes(const inputd_line *line) {
    add(", \"axes\": {");
    for (size_t i = 0; i < line->axis_count; i++) {
        add(i ? ", " : "");
        add_string(line->axes[i].name);
        add(": ");
        add_value(&line->axes[i]);
    }
    add("}");
}

static void add_list(const char *key, const char *const *texts, size_t count) {
    add(", \"%s\": [", key);
    for (size_t i = 0; i < count; i++) {
        add(i ? ", " : "");
        add_string(texts[i]);
    }
    add("]");
}

static void add_number(const char *key, double number) {
    if (number != -1) {
        add(", \"%s\": ", key);
        add_float("", number);
    }
}

static void add_vector(const char *key, inputd_vector vector) {
    add(", \"%s\": ", key);
    add_value(&(inputd_named_axis){"", 2, vector});
}

static void add_switch(const char *key, bool is_on) {
    if (is_on)
        add(", \"%s\": true", key);
}

/* An answer is no line, and so is taken out of the transcript. */
static size_t begin_answer(const char *key, const char *text) {
    size_t start = transcript_size;
    add("{\"%s\": ", key);
    if (text)
        add_string(text);
    else
        add("null");
    return start;
}

static inputd_status end_answer(size_t start) {
    printf("%s}\n", transcript + start);
    transcript[transcript_size = start] = '\0';
    return INPUTD_OK;
}

void print_text(const char *key, const char *text) {
    end_answer(begin_answer(key, text));
}

void print_refusal(const char *reason, const char *message) {
    size_t start = begin_answer("refused", reason);
    add_text("message", message);
    end_answer(start);
}

static const char *key_of_name(inputd_line_type type) {
    if (type == INPUTD_LINE_PLUG || type == INPUTD_LINE_UNPLUG || type == INPUTD_LINE_MOTION)
        return "name";
    return type == INPUTD_LINE_DEVICE ? "family" : "action";
}

void print_line(const inputd_line *line) {
    static const char *const types[] = {"begin",  "trigger",    "end",     "interrupt",
                                        "cancel", "missed",     "axis",    "plug",
                                        "unplug", "paused",     "rebound", "table",
                                        "gap",    "goodbye",    "refused", "motion",
                                        "device", "time_scale", "rumble",  "listen_cancelled",
                                        "warning"};
    const char *start = transcript + transcript_size;
    if (line->type == INPUTD_LINE_AXIS) {
        add("{\"value\": ");
        add_value(line->axes);
        add_text("axis", line->name);
    } else {
        add("{\"%s\": \"%s\"", line->type <= INPUTD_LINE_MISSED ? "edge" : "event",
            types[line->type]);
        add_text(key_of_name(line->type), line->name);
    }
    add_int("tick", line->tick);
    add_int("time_ns", line->time_ns);
    add_int("player", line->player);
    add_int("id", line->id);
    add_int("input_ns", line->input_ns);
    add_int("charge", line->charge);
    add_int("ticks", line->ticks);
    add_int("fraction", line->fraction);
    add_int("duration_ms", line->duration_ms);
    add_text(line->type == INPUTD_LINE_WARNING ? "text" : "reason", line->reason);
    add_text("by", line->by);
    add_text("control", line->control);
    add_number("strength", line->strength);
    add_number("scale", line->scale);
    add_number("low", line->low);
    add_number("high", line->high);
    if (line->type == INPUTD_LINE_TRIGGER)
        add_axes(line);
    if (line->type == INPUTD_LINE_REBOUND)
        add_list("bind", line->bindings, line->binding_count);
    if (line->conflict_count)
        add_list("conflicts", line->conflicts, line->conflict_count);
    if (line->type == INPUTD_LINE_MOTION) {
        add_vector("delta", line->delta);
        add_vector("total", line->total);
    }
    add_switch("of_axis", line->axis);
    add_switch("heard", line->heard);
    add_switch("synthetic", line->synthetic);
    add("}\n");
    fputs(start, stdout);
}

int count_printed(const char *word) {
    char quoted[64];
    int count = 0;
    snprintf(quoted, sizeof quoted, "\"%s\"", word);
    for (const char *at = transcript; (at = strstr(at, quoted)); at = strchr(at, '\n'))
        count++;
    return count;
}

void print_poll(inputd_client *client) {
    const inputd_line *line;
    while ((line = inputd_poll(client)))
        print_line(line);
    const char *axis;
    for (size_t i = 0; (axis = inputd_name(client, INPUTD_AXES, i)); i++) {
        inputd_vector delta = inputd_delta(inputd_get_player(client, INPUTD_ANY_PLAYER), axis);
        totals[i].x += delta.x;
        totals[i].y += delta.y;
    }
}

static const char *json(bool truth) {
    return truth ? "true" : "false";
}

static inputd_status print_state(const inputd_player *player, const char *action) {
    printf("{\"state\": \"%s\", \"active\": %s, \"charging\": %s, \"just_triggered\": %s, "
           "\"just_ended\": %s, \"charge\": %" PRId64 ", \"strength\": %f}\n",
           action, json(inputd_is_active(player, action)), json(inputd_is_charging(player, action)),
           json(inputd_just_triggered(player, action)), json(inputd_just_ended(player, action)),
           inputd_charge(player, action), inputd_strength(player, action));
    return INPUTD_OK;
}

static inputd_status print_axis(const inputd_player *player, const char *name) {
    inputd_vector value = inputd_axis(player, name);
    printf("{\"state\": \"%s\", \"value\": [%f, %f]}\n", name, value.x, value.y);
    return INPUTD_OK;
}

static inputd_status print_caption(const inputd_player *player, const char *name, bool is_axis) {
    const char *bindings[MAX_WORDS];
    size_t count = 0, start = begin_answer("caption", name);
    while (count < MAX_WORDS && (bindings[count] = (is_axis ? inputd_axis_binding
                                                            : inputd_binding)(player, name, count)))
        count++;
    add(", \"prompt\": ");
    add_string((is_axis ? inputd_axis_prompt : inputd_prompt)(player, name));
    add_list("bindings", bindings, count);
    return end_answer(start);
}

static inputd_status print_tuning(const inputd_player *player, const char *axis) {
    inputd_tuning tuning = inputd_get_tuning(player, axis);
    size_t start = begin_answer("tuning", axis);
    add_number("scale", tuning.scale);
    add_number("deadzone", tuning.deadzone);
    add(", \"invert_x\": %s, \"invert_y\": %s", json(tuning.invert_x), json(tuning.invert_y));
    return end_answer(start);
}

static inputd_status print_vector(const char *key, const char *axis, inputd_vector value) {
    size_t start = begin_answer(key, axis);
    add_vector("value", value);
    return end_answer(start);
}

static inputd_status print_total(const inputd_client *client, const char *axis) {
    size_t index = 0;
    while (strcmp(inputd_name(client, INPUTD_AXES, index), axis) != 0)
        index++;
    return print_vector("total", axis, totals[index]);
}

static inputd_status print_saved(const inputd_player *player) {
    const char *text;
    inputd_status status = inputd_save_bindings(player, &text);
    return status == INPUTD_OK ? end_answer(begin_answer("saved", text)) : status;
}

static inputd_status ask_of_the_game(const inputd_client *client, const Words *words,
                                     bool is_axis) {
    const inputd_player *player = inputd_get_player(client, INPUTD_ANY_PLAYER);
    const char *name = words->at[1];
    if (starts_with(words, "save_bindings"))
        return print_saved(player);
    if (!inputd_has_game(client))
        return INPUTD_OLD_DAEMON;
    if (starts_with(words, "family"))
        return end_answer(begin_answer("family", inputd_family(player)));
    if (starts_with(words, "listening"))
        return end_answer(begin_answer("listening", inputd_listening(player)));
    if (starts_with(words, "caption"))
        return print_caption(player, name, is_axis);
    if (starts_with(words, "tuning"))
        return print_tuning(player, name);
    if (starts_with(words, "delta"))
        return print_vector("delta", name, inputd_delta(player, name));
    if (starts_with(words, "total"))
        return print_total(client, name);
    abort();
}

static inputd_status give_listen(inputd_client *client, const Words *words, bool is_axis,
                                 int64_t at_tick) {
    unsigned flags = is_axis ? INPUTD_LISTEN_AXIS : 0;
    size_t at = 2;
    if (words->count <= 2 && !is_axis)
        return inputd_listen(client, words->at[1], at_tick);
    while (at < words->count && strcmp(words->at[at++], "cancel") != 0)
        flags |= strcmp(words->at[at - 1], "keep") == 0 ? INPUTD_LISTEN_KEEP : INPUTD_LISTEN_SWAP;
    return inputd_listen_with(client, words->at[1], flags, words->at + at, words->count - at,
                              at_tick);
}

unsigned read_tuning(const char *const *words, inputd_tuning *tuning) {
    unsigned fields = 0;
    for (; *words; words += 2) {
        if (strcmp(*words, "scale") == 0)
            fields |= INPUTD_TUNE_SCALE, tuning->scale = atof(words[1]);
        else if (strcmp(*words, "deadzone") == 0)
            fields |= INPUTD_TUNE_DEADZONE, tuning->deadzone = atof(words[1]);
        else if (strcmp(*words, "invert_x") == 0)
            fields |= INPUTD_TUNE_INVERT_X, tuning->invert_x = strcmp(words[1], "on") == 0;
        else
            fields |= INPUTD_TUNE_INVERT_Y, tuning->invert_y = strcmp(words[1], "on") == 0;
    }
    return fields;
}

size_t read_controls(const char *const *words, inputd_control *controls) {
    size_t count = 0;
    for (; *words; words += 2)
        controls[count++] = (inputd_control){words[0], atof(words[1])};
    return count;
}

/* Without stdio, which would allocate. */
static const char *read_file(const char *path) {
    static char text[1 << 19];
    int file = open(path, O_RDONLY);
    ssize_t size = read(file, text, sizeof text - 1);
    if (size < 0)
        abort();
    text[size] = '\0';
    close(file);
    return text;
}

static inputd_status give_labels(inputd_client *client, const char *const *words) {
    inputd_status status = INPUTD_OK;
    for (; *words && status == INPUTD_OK; words += 2)
        status = inputd_key_label(client, words[0], words[1]);
    return status;
}

static inputd_status obey_of_the_game(inputd_client *client, const Words *words, bool is_axis,
                                      int64_t at_tick) {
    const char *const *at = words->at;
    inputd_control controls[MAX_WORDS];
    inputd_tuning tuning = {.scale = 0};
    if (starts_with(words, "tune"))
        return inputd_tune(client, at[1], read_tuning(at + 2, &tuning), &tuning, at_tick);
    if (starts_with(words, "load_bindings"))
        return inputd_load_bindings(client, read_file(at[1]), at_tick);
    if (starts_with(words, "time_scale"))
        return inputd_time_scale(client, atof(at[1]), at_tick);
    if (starts_with(words, "rumble"))
        return inputd_rumble(client, atof(at[1]), atof(at[2]), atof(at[3]) / 1000, at_tick);
    if (starts_with(words, "input"))
        return inputd_input(client, controls, read_controls(at + 1, controls));
    if (starts_with(words, "scancode"))
        return inputd_key(client, inputd_key_name(atoi(at[1])), true);
    if (starts_with(words, "move"))
        return inputd_move(client, at[1], atof(at[2]), atof(at[3]));
    if (starts_with(words, "flush"))
        return inputd_flush(client), INPUTD_OK;
    if (starts_with(words, "focus_lost"))
        return inputd_focus_lost(client);
    if (starts_with(words, "key_labels"))
        return give_labels(client, at + 1);
    if (starts_with(words, "seat"))
        return inputd_seat(client, atoi(at[1]), atoi(at[2]));
    return ask_of_the_game(client, words, is_axis);
}

static bool pop_axis_mark(Words *words) {
    bool is_marked = words->at[1] && strncmp(words->at[1], "axis:", 5) == 0;
    if (is_marked)
        words->at[1] += 5;
    return is_marked;
}

static int64_t pop_at_tick(Words *words) {
    if (words->count < 3 || strcmp(words->at[words->count - 2], "at") != 0)
        return INPUTD_NOW;
    words->count -= 2;
    words->at[words->count] = NULL;
    return atoll(words->at[words->count + 1]);
}

inputd_status obey(inputd_client *client, Words *words) {
    int64_t at_tick = pop_at_tick(words);
    bool is_axis = pop_axis_mark(words);
    const char *name = words->at[1];
    bool on = strcmp(words->at[words->count - 1], "on") == 0;
    if (starts_with(words, "state"))
        return print_state(inputd_get_player(client, INPUTD_ANY_PLAYER), name);
    if (starts_with(words, "axis"))
        return print_axis(inputd_get_player(client, INPUTD_ANY_PLAYER), name);
    if (starts_with(words, "flag"))
        return inputd_flag(client, name, on, at_tick);
    if (starts_with(words, "trigger"))
        return inputd_trigger(client, name, at_tick);
    if (starts_with(words, "finish"))
        return inputd_finish(client, name, at_tick);
    if (starts_with(words, "interrupt"))
        return inputd_interrupt(client, name, at_tick);
    if (starts_with(words, "clear"))
        return inputd_clear(client, at_tick);
    if (starts_with(words, "capture"))
        return inputd_capture(client, on, at_tick);
    if (starts_with(words, "context"))
        return inputd_context(client, name, at_tick);
    if (starts_with(words, "pause"))
        return inputd_pause(client, atoll(name), at_tick);
    if (starts_with(words, "rebind"))
        return (is_axis ? inputd_rebind_axis : inputd_rebind)(
            client, name, words->at[2] ? words->at + 2 : NULL, words->count - 2, at_tick);
    if (starts_with(words, "listen"))
        return give_listen(client, words, is_axis, at_tick);
    return obey_of_the_game(client, words, is_axis, at_tick);
}
