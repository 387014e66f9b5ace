#include "request.h"

static const struct {
    const char *type, *name_key, *number_key, *second_number_key, *x_key, *y_key;
} FORMS[] = {
    [REQUEST_FLAG] = {"flag", "name", .number_key = "on"},
    [REQUEST_TRIGGER] = {"trigger", "action", .number_key = "id"},
    [REQUEST_FINISH] = {"finish", "action", .number_key = "id"},
    [REQUEST_INTERRUPT] = {"interrupt", "action", .number_key = "id"},
    [REQUEST_CLEAR] = {.type = "clear"},
    [REQUEST_CAPTURE] = {"capture", .number_key = "on"},
    [REQUEST_CONTEXT] = {"context", .name_key = "name"},
    [REQUEST_PAUSE] = {"pause", .number_key = "ticks"},
    [REQUEST_REBIND] = {"rebind", .name_key = "action"},
    [REQUEST_LISTEN] = {"listen", .name_key = "action"},
    [REQUEST_STEP] = {"step", .number_key = "tick"},
    [REQUEST_POLL] = {"poll", .number_key = "number", .second_number_key = "clock_ns"},
    [REQUEST_CONFIG] = {"config", .name_key = "name"},
    [REQUEST_TUNE] = {"tune", .name_key = "axis"},
    [REQUEST_LOAD_BINDINGS] = {.type = "load_bindings"},
    [REQUEST_TIME_SCALE] = {"time_scale", .x_key = "scale"},
    [REQUEST_RUMBLE] = {"rumble", .number_key = "duration_ms", .x_key = "low", .y_key = "high"},
    [REQUEST_INPUT] = {.type = "input"},
    [REQUEST_MOVE] = {"move", "control", .x_key = "dx", .y_key = "dy"},
    [REQUEST_FOCUS_LOST] = {.type = "focus_lost"},
    [REQUEST_KEY_LABELS] = {.type = "key_labels"},
    [REQUEST_SEAT] = {"seat", .number_key = "from_seat", .second_number_key = "to_seat"},
};

static void put_form(Writer *map, const Request *request) {
    RequestType type = request->type;
    inputd__put_text(map, "type", FORMS[type].type);
    if (request->name && FORMS[type].name_key)
        inputd__put_text(map, FORMS[type].name_key, request->name);
    if (FORMS[type].x_key)
        inputd__put_float(map, FORMS[type].x_key, request->amounts.x);
    if (FORMS[type].y_key)
        inputd__put_float(map, FORMS[type].y_key, request->amounts.y);
    if (type == REQUEST_FLAG || type == REQUEST_CAPTURE)
        inputd__put_bool(map, FORMS[type].number_key, request->number != 0);
    else if (FORMS[type].number_key)
        inputd__put_int(map, FORMS[type].number_key, (uint64_t)request->number);
    if (FORMS[type].second_number_key)
        inputd__put_int(map, FORMS[type].second_number_key, (uint64_t)request->second_number);
}

static void put_contents(Writer *map, const Request *request) {
    if (request->type == REQUEST_REBIND && request->texts)
        inputd__put_texts(map, "bind", request->texts, request->count);
    else if (request->type == REQUEST_KEY_LABELS)
        inputd__put_text_pairs(map, "labels", request->texts, request->count / 2);
    else if (request->type == REQUEST_INPUT)
        inputd__put_controls(map, "values", request->controls, request->count);
    else if (request->type == REQUEST_CONFIG)
        inputd__put_bytes(map, "data", (const uint8_t *)request->data, request->data_size);
    else if (request->type == REQUEST_LOAD_BINDINGS)
        inputd__put_sized_text(map, "text", request->data, request->data_size);
}

static void put_options(Writer *map, const Request *request) {
    if (request->axis)
        inputd__put_bool(map, "axis", true);
    if (request->keep)
        inputd__put_bool(map, "keep", true);
    if (request->swap)
        inputd__put_bool(map, "swap", true);
    if (request->type == REQUEST_LISTEN && request->count)
        inputd__put_texts(map, "cancel", request->texts, request->count);
    if (request->tuned & INPUTD_TUNE_SCALE)
        inputd__put_float(map, "scale", request->tuning.scale);
    if (request->tuned & INPUTD_TUNE_INVERT_X)
        inputd__put_bool(map, "invert_x", request->tuning.invert_x);
    if (request->tuned & INPUTD_TUNE_INVERT_Y)
        inputd__put_bool(map, "invert_y", request->tuning.invert_y);
    if (request->tuned & INPUTD_TUNE_DEADZONE)
        inputd__put_float(map, "deadzone", request->tuning.deadzone);
}

Writer inputd__write_request(const Request *request, uint8_t *bytes, size_t capacity) {
    Writer map = inputd__begin_map(bytes, request->data ? capacity : MAX_REQUEST_BYTES);
    put_form(&map, request);
    put_contents(&map, request);
    put_options(&map, request);
    inputd__add_at_tick(&map, request->at_tick);
    return map;
}

void inputd__add_at_tick(Writer *map, int64_t at_tick) {
    if (at_tick > INPUTD_NOW)
        inputd__put_int(map, "at_tick", (uint64_t)at_tick);
}

bool inputd__needs_game(const Request *request) {
    return request->type >= REQUEST_CONFIG || request->axis || request->keep || request->swap ||
           (request->type == REQUEST_LISTEN && request->count);
}
