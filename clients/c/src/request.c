#include "request.h"

#include "bytes.h"
#include "writer.h"

static const struct {
    const char *type, *name_key, *number_key;
} FORMS[] = {
    [REQUEST_FLAG] = {"flag", "name", "on"},
    [REQUEST_TRIGGER] = {"trigger", "action", "id"},
    [REQUEST_FINISH] = {"finish", "action", "id"},
    [REQUEST_INTERRUPT] = {"interrupt", "action", "id"},
    [REQUEST_CLEAR] = {"clear", NULL, NULL},
    [REQUEST_CAPTURE] = {"capture", NULL, "on"},
    [REQUEST_CONTEXT] = {"context", "name", NULL},
    [REQUEST_PAUSE] = {"pause", NULL, "ticks"},
    [REQUEST_REBIND] = {"rebind", "action", NULL},
    [REQUEST_LISTEN] = {"listen", "action", NULL},
    [REQUEST_STEP] = {"step", NULL, "tick"},
    [REQUEST_POLL] = {"poll", NULL, "number"},
};

bool inputd__write_request(const Request *request, RequestFrame *frame) {
    const char *number_key = FORMS[request->type].number_key;
    Writer map = inputd__begin_map(frame->bytes + LENGTH_BYTES, sizeof frame->bytes - LENGTH_BYTES);
    inputd__put_text(&map, "type", FORMS[request->type].type);
    if (request->name)
        inputd__put_text(&map, FORMS[request->type].name_key, request->name);
    if (request->type == REQUEST_FLAG || request->type == REQUEST_CAPTURE)
        inputd__put_bool(&map, number_key, request->number != 0);
    else if (number_key)
        inputd__put_int(&map, number_key, (uint64_t)request->number);
    if (request->type == REQUEST_POLL)
        inputd__put_int(&map, "clock_ns", (uint64_t)request->clock_ns);
    if (request->bindings)
        inputd__put_texts(&map, "bind", request->bindings, request->binding_count);
    frame->size = LENGTH_BYTES + map.size;
    return !map.overflowed && inputd__add_at_tick(frame, request->at_tick);
}

bool inputd__add_at_tick(RequestFrame *frame, int64_t at_tick) {
    Writer map = {frame->bytes + LENGTH_BYTES, frame->size - LENGTH_BYTES,
                  sizeof frame->bytes - LENGTH_BYTES, false};
    if (at_tick > INPUTD_NOW)
        inputd__put_int(&map, "at_tick", (uint64_t)at_tick);
    store_big_endian(frame->bytes, LENGTH_BYTES, map.size);
    frame->size = LENGTH_BYTES + map.size;
    return !map.overflowed;
}
