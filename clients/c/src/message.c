#include "message.h"

#include <string.h>

typedef struct {
    Value map;
    Message *message;
    inputd_line *line;
    bool ok;
} Reading;

static const Value *field(const Reading *reading, const char *key) {
    return inputd__field(&reading->map, key);
}

static char *copy_text(Reading *reading, const Value *value, size_t max_size) {
    Message *message = reading->message;
    char *text = message->text + message->text_size;
    value = inputd__expect(value, VALUE_STR, &reading->ok);
    reading->ok &= value->size < max_size;
    memcpy(text, value->as.bytes, value->size);
    text[value->size] = '\0';
    if (reading->ok)
        message->text_size += value->size + 1;
    return text;
}

static int64_t required_int(Reading *reading, const char *key) {
    return inputd__as_int(field(reading, key), &reading->ok);
}

static int64_t optional_int(Reading *reading, const char *key) {
    return field(reading, key) ? required_int(reading, key) : ABSENT;
}

static bool optional_bool(Reading *reading, const char *key) {
    return field(reading, key) && inputd__as_bool(field(reading, key), &reading->ok);
}

static const char *optional_text(Reading *reading, const char *key) {
    return field(reading, key) ? copy_text(reading, field(reading, key), SIZE_MAX) : "";
}

static void read_player(Reading *reading) {
    int64_t player = required_int(reading, "player");
    reading->ok &= player >= 1 && player <= MAX_PLAYERS;
    reading->line->player = (int)least(player, MAX_PLAYERS);
}

static void read_time(Reading *reading, inputd_line_type type) {
    reading->line->type = type;
    reading->line->tick = required_int(reading, "tick");
    reading->line->time_ns = required_int(reading, "time_ns");
}

static void read_line(Reading *reading, inputd_line_type type) {
    read_time(reading, type);
    read_player(reading);
}

static void add_axis(Reading *reading, const Value *name, const Value *value) {
    inputd_named_axis *axis = &reading->message->axes[reading->line->axis_count++];
    bool is_pair = value && value->type == VALUE_ARRAY && value->size == 2;
    axis->name = copy_text(reading, name, NAME_SIZE);
    axis->dimensions = is_pair ? 2 : 1;
    axis->value.x = inputd__as_float(is_pair ? &value->as.items[0] : value, &reading->ok);
    axis->value.y = is_pair ? inputd__as_float(&value->as.items[1], &reading->ok) : 0;
    reading->line->axes = reading->message->axes;
}

static void read_axes(Reading *reading, const Value *value) {
    const Value *axes = inputd__expect(value, VALUE_MAP, &reading->ok);
    reading->ok &= axes->size <= 2 * MAX_AXES;
    for (size_t i = 0; reading->ok && i < axes->size; i += 2)
        add_axis(reading, &axes->as.items[i], &axes->as.items[i + 1]);
}

static inputd_line_type read_kind(Reading *reading) {
    static const char *const kinds[] = {"begin", "trigger", "end", "interrupt", "cancel", "missed"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (inputd__is_text(field(reading, "kind"), kinds[i]))
            return (inputd_line_type)(INPUTD_LINE_BEGIN + i);
    reading->ok = false;
    return INPUTD_LINE_MISSED;
}

static void read_edge(Reading *reading) {
    inputd_line *line = reading->line;
    read_line(reading, read_kind(reading));
    line->name = copy_text(reading, field(reading, "action"), NAME_SIZE);
    line->id = optional_int(reading, "id");
    line->input_ns = optional_int(reading, "input_ns");
    line->charge = optional_int(reading, "charge");
    line->reason = optional_text(reading, "reason");
    line->by = optional_text(reading, "by");
    if (field(reading, "strength"))
        line->strength = inputd__as_float(field(reading, "strength"), &reading->ok);
    line->synthetic = optional_bool(reading, "synthetic");
    if (field(reading, "axes"))
        read_axes(reading, field(reading, "axes"));
}

static void read_axis(Reading *reading) {
    read_line(reading, INPUTD_LINE_AXIS);
    add_axis(reading, field(reading, "axis"), field(reading, "value"));
    reading->line->name = reading->line->axes[0].name;
    reading->line->input_ns = required_int(reading, "input_ns");
}

static void read_pad(Reading *reading) {
    bool plugged = inputd__as_bool(field(reading, "plugged"), &reading->ok);
    read_line(reading, plugged ? INPUTD_LINE_PLUG : INPUTD_LINE_UNPLUG);
    reading->line->name = copy_text(reading, field(reading, "name"), PAD_NAME_SIZE);
}

static void read_paused(Reading *reading) {
    read_line(reading, INPUTD_LINE_PAUSED);
    reading->line->ticks = required_int(reading, "ticks");
}

static void read_rebound(Reading *reading) {
    const Value *bind = inputd__expect(field(reading, "bind"), VALUE_ARRAY, &reading->ok);
    read_line(reading, INPUTD_LINE_REBOUND);
    reading->line->name = copy_text(reading, field(reading, "action"), NAME_SIZE);
    for (size_t i = 0; i < bind->size; i++)
        reading->message->bindings[i] = copy_text(reading, &bind->as.items[i], SIZE_MAX);
    reading->line->bindings = reading->message->bindings;
    reading->line->binding_count = bind->size;
}

static void read_table(Reading *reading) {
    read_time(reading, INPUTD_LINE_TABLE);
    reading->ok &= inputd__read_table(field(reading, "table"), &reading->message->table);
}

static void mask_control_characters(char *text) {
    for (unsigned char *at = (unsigned char *)text; *at; at++) {
        if (*at < 0x20 || *at == 0x7f)
            *at = '?';
        else if (at[0] == 0xc2 && at[1] < 0xa0)
            at[0] = at[1] = '?';
    }
}

static void read_refused(Reading *reading) {
    char *text = copy_text(reading, field(reading, "text"), SIZE_MAX);
    mask_control_characters(text);
    reading->line->type = INPUTD_LINE_REFUSED;
    reading->line->reason = text;
}

static void read_goodbye(Reading *reading) {
    reading->line->type = INPUTD_LINE_GOODBYE;
}

static unsigned read_features(Reading *reading, const Value *value) {
    static const struct {
        const char *name;
        Feature bit;
    } known[] = {{"sync", FEATURE_SYNC}};
    const Value *names = inputd__expect(value, VALUE_ARRAY, &reading->ok);
    unsigned features = 0;
    for (size_t i = 0; i < names->size; i++) {
        const Value *name = inputd__expect(&names->as.items[i], VALUE_STR, &reading->ok);
        for (size_t k = 0; k < COUNT_OF(known); k++)
            if (inputd__is_text(name, known[k].name))
                features |= known[k].bit;
    }
    return features;
}

static void read_welcome(Reading *reading) {
    Message *message = reading->message;
    const Value *tick = field(reading, "tick"), *features = field(reading, "features");
    message->type = MESSAGE_WELCOME;
    message->epoch = required_int(reading, "epoch");
    message->stepped = inputd__as_bool(field(reading, "stepped"), &reading->ok);
    message->features = features ? read_features(reading, features) : 0;
    if (!tick || tick->type != VALUE_NEGATIVE || tick->as.negative != -1)
        reading->line->tick = required_int(reading, "tick");
    if (field(reading, "player"))
        read_player(reading);
    reading->ok &= inputd__read_table(field(reading, "table"), &message->table);
}

static void read_ready(Reading *reading) {
    reading->message->type = MESSAGE_READY;
}

static void read_stepped(Reading *reading) {
    reading->message->type = MESSAGE_STEPPED;
    reading->line->tick = required_int(reading, "tick");
}

static void read_polled(Reading *reading) {
    Polled *polled = &reading->message->polled;
    reading->message->type = MESSAGE_POLLED;
    polled->number = required_int(reading, "number");
    polled->tick = required_int(reading, "tick");
    polled->leads = optional_bool(reading, "leads");
    polled->in_step = optional_bool(reading, "in_step");
}

bool inputd__read_message(ValuePool *pool, const uint8_t *bytes, size_t size, Message *message) {
    static const struct {
        const char *type;
        void (*read)(Reading *);
    } readers[] = {
        {"edge", read_edge},       {"axis", read_axis},       {"pad", read_pad},
        {"paused", read_paused},   {"rebound", read_rebound}, {"table", read_table},
        {"refused", read_refused}, {"goodbye", read_goodbye}, {"welcome", read_welcome},
        {"ready", read_ready},     {"stepped", read_stepped}, {"polled", read_polled},
    };
    Reading reading = {.message = message, .line = &message->line, .ok = true};
    if (!inputd__parse_map(pool, bytes, size, &reading.map))
        return false;
    message->type = MESSAGE_LINE;
    message->line = inputd__blank_line(INPUTD_LINE_MISSED);
    message->text_size = 0;
    const Value *type = field(&reading, "type");
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        if (inputd__is_text(type, readers[i].type)) {
            readers[i].read(&reading);
            return reading.ok;
        }
    }
    return false;
}

inputd_line inputd__blank_line(inputd_line_type type) {
    return (inputd_line){
        .type = type,
        .player = ABSENT,
        .tick = ABSENT,
        .time_ns = ABSENT,
        .input_ns = ABSENT,
        .id = ABSENT,
        .charge = ABSENT,
        .ticks = ABSENT,
        .strength = ABSENT,
        .name = "",
        .reason = "",
        .by = "",
    };
}
