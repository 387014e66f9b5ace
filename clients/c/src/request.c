#include "request.h"

#include <string.h>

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
    if (request->bindings)
        inputd__put_texts(&map, "bind", request->bindings, request->binding_count);
    if (request->at_tick > INPUTD_NOW)
        inputd__put_int(&map, "at_tick", (uint64_t)request->at_tick);
    store_big_endian(frame->bytes, LENGTH_BYTES, map.size);
    frame->size = LENGTH_BYTES + map.size;
    return !map.overflowed;
}

bool inputd__is_setting(const Request *request) {
    return request->type == REQUEST_FLAG || request->type == REQUEST_CAPTURE ||
           request->type == REQUEST_CONTEXT || request->type == REQUEST_REBIND;
}

bool inputd__has_rebind(const Settings *settings, const char *action) {
    for (size_t i = 0; i < settings->count; i++)
        if (settings->each[i].type == REQUEST_REBIND && strcmp(settings->each[i].name, action) == 0)
            return true;
    return false;
}

static void forget(Settings *settings, size_t index, size_t offset) {
    Setting *setting = &settings->each[index];
    uint8_t *frame = settings->frames + offset;
    settings->size -= setting->size;
    settings->count--;
    memmove(frame, frame + setting->size, settings->size - offset);
    memmove(setting, setting + 1, (settings->count - index) * sizeof *setting);
}

bool inputd__remember(Settings *settings, Request request) {
    RequestFrame frame;
    request.at_tick = INPUTD_NOW;
    if (!inputd__write_request(&request, &frame))
        return false;
    Setting added = {request.type, "", frame.size};
    if (request.type == REQUEST_FLAG || request.type == REQUEST_REBIND)
        strcpy(added.name, request.name);

    size_t index = 0, offset = 0;
    for (const Setting *old = settings->each; index < settings->count; index++, old++) {
        if (old->type == added.type && strcmp(old->name, added.name) == 0)
            break;
        offset += old->size;
    }
    size_t freed = index < settings->count ? settings->each[index].size : 0;
    if (index == MAX_SETTINGS || settings->size - freed + frame.size > SETTINGS_BYTES)
        return false;
    if (freed)
        forget(settings, index, offset);
    settings->each[settings->count++] = added;
    memcpy(settings->frames + settings->size, frame.bytes, frame.size);
    settings->size += frame.size;
    return true;
}
