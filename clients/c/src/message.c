#include "message.h"

#include <string.h>

#include "legend.h"
#include "text.h"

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

static double required_float(Reading *reading, const char *key) {
    return inputd__as_float(field(reading, key), &reading->ok);
}

static inputd_vector required_pair(Reading *reading, const char *key) {
    const Value *pair = inputd__expect(field(reading, key), VALUE_ARRAY, &reading->ok);
    reading->ok &= pair->size == 2;
    if (pair->size != 2)
        return (inputd_vector){0, 0};
    double x = inputd__as_float(&pair->as.items[0], &reading->ok);
    return (inputd_vector){x, inputd__as_float(&pair->as.items[1], &reading->ok)};
}

/* Gives their number. */
static size_t copy_texts(Reading *reading, const Value *array, const char **texts) {
    for (size_t i = 0; i < array->size; i++)
        texts[i] = copy_text(reading, &array->as.items[i], SIZE_MAX);
    return array->size;
}

static const char *text_for_the_log(Reading *reading) {
    char *text = copy_text(reading, field(reading, "text"), SIZE_MAX);
    inputd__mask_control_characters(text);
    return text;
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
    line->control = optional_text(reading, "control");
    line->fraction = optional_int(reading, "fraction");
    if (field(reading, "strength"))
        line->strength = required_float(reading, "strength");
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
    inputd_line *line = reading->line;
    const Value *bind = inputd__expect(field(reading, "bind"), VALUE_ARRAY, &reading->ok);
    const Value *conflicts =
        inputd__optional(&reading->map, "conflicts", VALUE_ARRAY, &reading->ok);
    read_line(reading, INPUTD_LINE_REBOUND);
    line->name = copy_text(reading, field(reading, "action"), NAME_SIZE);
    line->bindings = reading->message->bindings;
    line->binding_count = copy_texts(reading, bind, reading->message->bindings);
    line->conflicts = reading->message->conflicts;
    line->conflict_count = copy_texts(reading, conflicts, reading->message->conflicts);
    line->heard = optional_bool(reading, "heard");
}

static void read_axis_rebound(Reading *reading) {
    read_rebound(reading);
    reading->line->axis = true;
}

static void read_listen_cancelled(Reading *reading) {
    read_line(reading, INPUTD_LINE_LISTEN_CANCELLED);
    reading->line->name = copy_text(reading, field(reading, "action"), SIDE_NAME_SIZE);
    reading->line->axis = optional_bool(reading, "axis");
}

static void read_motion(Reading *reading) {
    inputd_line *line = reading->line;
    read_line(reading, INPUTD_LINE_MOTION);
    line->name = copy_text(reading, field(reading, "axis"), NAME_SIZE);
    line->delta = required_pair(reading, "delta");
    line->total = required_pair(reading, "total");
    line->input_ns = required_int(reading, "input_ns");
    line->synthetic = optional_bool(reading, "synthetic");
}

static void read_device(Reading *reading) {
    read_line(reading, INPUTD_LINE_DEVICE);
    reading->line->name = copy_text(reading, field(reading, "family"), SIZE_MAX);
}

static void read_time_scale(Reading *reading) {
    read_line(reading, INPUTD_LINE_TIME_SCALE);
    reading->line->scale = required_float(reading, "scale");
}

static void read_rumble(Reading *reading) {
    read_line(reading, INPUTD_LINE_RUMBLE);
    reading->line->low = required_float(reading, "low");
    reading->line->high = required_float(reading, "high");
    reading->line->duration_ms = required_int(reading, "duration_ms");
}

static void read_warning(Reading *reading) {
    read_line(reading, INPUTD_LINE_WARNING);
    reading->line->reason = text_for_the_log(reading);
}

static void read_table(Reading *reading) {
    read_time(reading, INPUTD_LINE_TABLE);
    reading->ok &= inputd__read_table(field(reading, "table"), &reading->message->table);
}

static void read_refused(Reading *reading) {
    reading->line->type = INPUTD_LINE_REFUSED;
    reading->line->reason = text_for_the_log(reading);
}

static void read_goodbye(Reading *reading) {
    reading->line->type = INPUTD_LINE_GOODBYE;
}

static unsigned read_features(Reading *reading, const Value *value) {
    static const struct {
        const char *name;
        Feature bit;
    } known[] = {{"sync", FEATURE_SYNC}, {"game", FEATURE_GAME}};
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

static void read_totals_since(Reading *reading) {
    const Value *since = inputd__optional(&reading->map, "totals_since", VALUE_MAP, &reading->ok);
    for (size_t i = 0; i < MAX_AXES; i++) {
        const char *axis = inputd__table_name(&reading->message->table, INPUTD_AXES, i);
        const Value *tick = axis ? inputd__field(since, axis) : NULL;
        reading->message->totals_since[i] = tick ? inputd__as_int(tick, &reading->ok) : 0;
    }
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
    read_totals_since(reading);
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

static void read_rejected(Reading *reading) {
    reading->message->type = MESSAGE_REJECTED;
    reading->line->reason = text_for_the_log(reading);
}

static void read_part(Reading *reading) {
    reading->message->type = MESSAGE_PART;
    reading->message->contents = *inputd__expect(field(reading, "data"), VALUE_BIN, &reading->ok);
    reading->message->is_last = optional_bool(reading, "last");
}

static void read_legend(Reading *reading) {
    Message *message = reading->message;
    const Value *players = inputd__expect(field(reading, "players"), VALUE_ARRAY, &reading->ok);
    message->type = MESSAGE_LEGEND;
    message->contents = reading->map;
    message->players = 0;
    for (size_t i = 0; i < players->size; i++) {
        int64_t player = inputd__as_int(&players->as.items[i], &reading->ok);
        if (player >= 1 && player <= MAX_PLAYERS)
            message->players |= UINT64_C(1) << (player - 1);
    }
    reading->ok &= inputd__is_legend(&reading->map);
}

static void read_settled(Reading *reading) {
    reading->message->type = MESSAGE_SETTLED;
    reading->message->contents = *inputd__expect(field(reading, "text"), VALUE_STR, &reading->ok);
    reading->message->ack = required_int(reading, "ack");
    reading->line->tick = required_int(reading, "tick");
}

bool inputd__read_message(ValuePool *pool, const uint8_t *bytes, size_t size, Message *message) {
    /* Only those that copy nothing may be longer than a frame, and only those have cause to be. */
    static const struct {
        const char *type;
        void (*read)(Reading *);
        size_t max_size;
    } readers[] = {
        {"edge", read_edge, MAX_FRAME_BYTES},
        {"axis", read_axis, MAX_FRAME_BYTES},
        {"motion", read_motion, MAX_FRAME_BYTES},
        {"polled", read_polled, MAX_FRAME_BYTES},
        {"stepped", read_stepped, MAX_FRAME_BYTES},
        {"pad", read_pad, MAX_FRAME_BYTES},
        {"paused", read_paused, MAX_FRAME_BYTES},
        {"rebound", read_rebound, MAX_FRAME_BYTES},
        {"axis_rebound", read_axis_rebound, MAX_FRAME_BYTES},
        {"listen_cancelled", read_listen_cancelled, MAX_FRAME_BYTES},
        {"device", read_device, MAX_FRAME_BYTES},
        {"time_scale", read_time_scale, MAX_FRAME_BYTES},
        {"rumble", read_rumble, MAX_FRAME_BYTES},
        {"warning", read_warning, MAX_FRAME_BYTES},
        {"table", read_table, MAX_FRAME_BYTES},
        {"refused", read_refused, MAX_FRAME_BYTES},
        {"goodbye", read_goodbye, MAX_FRAME_BYTES},
        {"welcome", read_welcome, MAX_FRAME_BYTES},
        {"rejected", read_rejected, MAX_FRAME_BYTES},
        {"ready", read_ready, MAX_FRAME_BYTES},
        {"part", read_part, MAX_FRAME_BYTES},
        {"legend", read_legend, MAX_JOINED_BYTES},
        {"settled", read_settled, MAX_JOINED_BYTES},
    };
    Reading reading = {.message = message, .line = &message->line, .ok = true};
    if (!inputd__parse_map(pool, bytes, size, &reading.map))
        return false;
    message->type = MESSAGE_LINE;
    message->line = inputd__blank_line(INPUTD_LINE_MISSED);
    message->text_size = 0;
    const Value *type = field(&reading, "type");
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        if (inputd__is_text(type, readers[i].type) && size <= readers[i].max_size) {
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
        .control = "",
        .fraction = ABSENT,
        .scale = ABSENT,
        .low = ABSENT,
        .high = ABSENT,
        .duration_ms = ABSENT,
    };
}
