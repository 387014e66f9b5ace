/* What a game passes on from its window. Only what the player has bound leaves the game. */
#include <string.h>

#include "client.h"
#include "sending.h"
#include "text.h"

static inputd_status check_changes(const inputd_control *changes, size_t count) {
    if (count && !changes)
        return INPUTD_BAD_ARGUMENT;
    for (size_t i = 0; i < count; i++) {
        int control = inputd__find_control(changes[i].name);
        if (control == ABSENT || control >= CONTROL_MOUSE)
            return INPUTD_UNKNOWN_CONTROL;
        if (!is_within(changes[i].value, 0, 1))
            return INPUTD_BAD_ARGUMENT;
    }
    return INPUTD_OK;
}

inputd_status inputd_input(inputd_client *client, const inputd_control *changes, size_t count) {
    Report report;
    Request request = {.type = REQUEST_INPUT, .controls = report.controls};
    inputd_status status = inputd__may_give(client, &request);
    /* With no connection the screen still follows the keys, so that none is taken to be down. */
    if (status != INPUTD_OK && status != INPUTD_DISCONNECTED)
        return status;
    inputd_status mistake = check_changes(changes, count);
    if (mistake != INPUTD_OK)
        return mistake;
    bool is_listening = inputd_listening(client->players) != NULL;
    for (size_t taken = 0; taken < count;) {
        Screen screen = client->screen;
        taken += inputd__screen(&screen, &client->players->legend->passed, &is_listening,
                                changes + taken, count - taken, &report);
        request.count = report.count;
        if (report.count && inputd__request(&client->link, &request) == INPUTD_NO_ROOM)
            return INPUTD_NO_ROOM; /* and the screen is as it was, so the game may try again */
        client->screen = screen;
    }
    return status;
}

inputd_status inputd_key(inputd_client *client, const char *name, bool down) {
    return inputd_input(client, &(inputd_control){name, down}, 1);
}

inputd_status inputd_focus_lost(inputd_client *client) {
    inputd_status status = inputd__give(client, (Request){.type = REQUEST_FOCUS_LOST});
    if (status != INPUTD_NO_ROOM)
        client->screen = (Screen){.has_told_any = false};
    return status;
}

inputd_status inputd_move(inputd_client *client, const char *name, double dx, double dy) {
    int control = inputd__find_control(name);
    if (control != CONTROL_MOUSE && control != CONTROL_GYRO)
        return INPUTD_UNKNOWN_CONTROL;
    if (!is_within(dx, -MAX_MOTION, MAX_MOTION) || !is_within(dy, -MAX_MOTION, MAX_MOTION))
        return INPUTD_BAD_ARGUMENT;
    inputd_status status = inputd__may_give(client, &(Request){.type = REQUEST_MOVE});
    if (status != INPUTD_OK || !client->players->legend->passed.has[control])
        return status;
    return inputd__add_motion(&client->link, control, (inputd_vector){dx, dy});
}

void inputd_flush(inputd_client *client) {
    if (is_forked(client))
        return;
    inputd__queue_motion(&client->link);
    inputd__send_queued(&client->link);
}

static bool is_label(const char *label) {
    char masked[MAX_LABEL_BYTES + 1];
    inputd__copy_text(masked, sizeof masked, label);
    inputd__mask_control_characters(masked);
    return strcmp(masked, label) == 0 && inputd__is_utf8(label, strlen(label));
}

inputd_status inputd_key_label(inputd_client *client, const char *key, const char *label) {
    int control = inputd__find_control(key);
    if (control == ABSENT || control >= CONTROL_MOUSE_LEFT)
        return INPUTD_UNKNOWN_CONTROL;
    const char *pair[] = {inputd__control_name(control), label ? label : ""};
    if (!is_label(pair[1]))
        return INPUTD_BAD_ARGUMENT;
    return inputd__give(
        client, (Request){.type = REQUEST_KEY_LABELS, .name = pair[0], .texts = pair, .count = 2});
}
