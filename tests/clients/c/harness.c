#include "harness.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char transcript[1 << 26];
static size_t transcript_size, allocations;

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

static void add_bindings(const inputd_line *line) {
    add(", \"bind\": [");
    for (size_t i = 0; i < line->binding_count; i++) {
        add(i ? ", " : "");
        add_string(line->bindings[i]);
    }
    add("]");
}

void print_line(const inputd_line *line) {
    static const char *const types[] = {"begin",   "trigger", "end",  "interrupt", "cancel",
                                        "missed",  "axis",    "plug", "unplug",    "paused",
                                        "rebound", "table",   "gap",  "goodbye",   "refused"};
    const char *start = transcript + transcript_size;
    bool is_pad = line->type == INPUTD_LINE_PLUG || line->type == INPUTD_LINE_UNPLUG;
    if (line->type == INPUTD_LINE_AXIS) {
        add("{\"value\": ");
        add_value(line->axes);
        add_text("axis", line->name);
    } else {
        add("{\"%s\": \"%s\"", line->type <= INPUTD_LINE_MISSED ? "edge" : "event",
            types[line->type]);
        add_text(is_pad ? "name" : "action", line->name);
    }
    add_int("tick", line->tick);
    add_int("time_ns", line->time_ns);
    add_int("player", line->player);
    add_int("id", line->id);
    add_int("input_ns", line->input_ns);
    add_int("charge", line->charge);
    add_int("ticks", line->ticks);
    add_text("reason", line->reason);
    add_text("by", line->by);
    if (line->strength != -1)
        add_float(", \"strength\": ", line->strength);
    if (line->type == INPUTD_LINE_TRIGGER)
        add_axes(line);
    if (line->type == INPUTD_LINE_REBOUND)
        add_bindings(line);
    add(line->synthetic ? ", \"synthetic\": true}\n" : "}\n");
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

static int64_t pop_at_tick(Words *words) {
    if (words->count < 3 || strcmp(words->at[words->count - 2], "at") != 0)
        return INPUTD_NOW;
    words->count -= 2;
    words->at[words->count] = NULL;
    return atoll(words->at[words->count + 1]);
}

inputd_status obey(inputd_client *client, Words *words) {
    int64_t at_tick = pop_at_tick(words);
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
        return inputd_rebind(client, name, words->at[2] ? words->at + 2 : NULL, words->count - 2,
                             at_tick);
    if (starts_with(words, "listen"))
        return inputd_listen(client, name, at_tick);
    abort();
}
