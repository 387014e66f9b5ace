#include "keyboard.h"

#include <string.h>

/* clang-format off */
static const char *const NAMES[CONTROL_COUNT] = {
    [4] = "key_a", "key_b", "key_c", "key_d", "key_e", "key_f", "key_g", "key_h", "key_i", "key_j",
    "key_k", "key_l", "key_m", "key_n", "key_o", "key_p", "key_q", "key_r", "key_s", "key_t",
    "key_u", "key_v", "key_w", "key_x", "key_y", "key_z", "key_1", "key_2", "key_3", "key_4",
    "key_5", "key_6", "key_7", "key_8", "key_9", "key_0", "key_enter", "key_escape",
    "key_backspace", "key_tab", "key_space", "key_minus", "key_equals", "key_left_bracket",
    "key_right_bracket", "key_backslash",
    [51] = "key_semicolon", "key_apostrophe", "key_grave", "key_comma", "key_period", "key_slash",
    "key_caps_lock", "key_f1", "key_f2", "key_f3", "key_f4", "key_f5", "key_f6", "key_f7", "key_f8",
    "key_f9", "key_f10", "key_f11", "key_f12",
    [73] = "key_insert", "key_home", "key_page_up", "key_delete", "key_end", "key_page_down",
    "key_right", "key_left", "key_down", "key_up",
    [84] = "key_numpad_divide", "key_numpad_multiply", "key_numpad_minus", "key_numpad_plus",
    "key_numpad_enter", "key_numpad_1", "key_numpad_2", "key_numpad_3", "key_numpad_4",
    "key_numpad_5", "key_numpad_6", "key_numpad_7", "key_numpad_8", "key_numpad_9", "key_numpad_0",
    "key_numpad_period",
    [224] = "key_left_ctrl", "key_left_shift", "key_left_alt", "key_left_meta", "key_right_ctrl",
    "key_right_shift", "key_right_alt", "key_right_meta",
    [CONTROL_EITHER_CTRL] = "key_ctrl", "key_shift", "key_alt", "key_meta",
    [CONTROL_MOUSE_LEFT] = "mouse_left", "mouse_right", "mouse_middle", "mouse_back",
    "mouse_forward",
    [CONTROL_WHEEL_UP] = "wheel_up", "wheel_down", "any_button", "mouse", "gyro",
};
/* clang-format on */

const char *inputd_key_name(int scancode) {
    return scancode >= 0 && scancode < CONTROL_EITHER_CTRL ? NAMES[scancode] : NULL;
}

const char *inputd__control_name(int control) {
    return NAMES[control];
}

int inputd__find_control(const char *name) {
    static const char *const aliases[][2] = {{"key_esc", "key_escape"},
                                             {"key_return", "key_enter"}};
    if (!name)
        return ABSENT;
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (strcmp(name, aliases[i][0]) == 0)
            name = aliases[i][1];
    /* From the end, where the mouse is, which comes most often. */
    for (int control = CONTROL_COUNT; control-- > 0;)
        if (NAMES[control] && strcmp(name, NAMES[control]) == 0)
            return control;
    return ABSENT;
}

static bool is_empty(const ControlSet *set) {
    return !memchr(set->has, true, sizeof set->has);
}

static void add(Report *report, int control, double value) {
    report->controls[report->count++] = (inputd_control){NAMES[control], value};
}

size_t inputd__screen(Screen *screen, const ControlSet *passed, bool *is_listening,
                      const inputd_control *changes, size_t count, Report *report) {
    ControlSet seen = {{false}};
    bool has_hidden = false;
    size_t taken = 0;
    for (report->count = 0; taken < count && taken < MAX_CONTROLS_A_REPORT; taken++) {
        int control = inputd__find_control(changes[taken].name);
        bool is_down = changes[taken].value > 0;
        bool is_wheel = control == CONTROL_WHEEL_UP || control == CONTROL_WHEEL_DOWN;
        if (seen.has[control])
            break; /* a report has one value for each, so a whole tap takes two */
        seen.has[control] = true;
        if (screen->named.has[control]) {
            add(report, control, changes[taken].value);
            screen->named.has[control] = is_down;
        } else if (!is_down || screen->hidden.has[control]) {
            screen->hidden.has[control] = is_down;
        } else if (control != CONTROL_ANY_BUTTON && (passed->has[control] || *is_listening)) {
            add(report, control, changes[taken].value);
            screen->named.has[control] = !is_wheel;
            *is_listening = false;
        } else if (!is_wheel) {
            screen->hidden.has[control] = has_hidden = true;
        }
    }
    bool is_any_down = (has_hidden && passed->has[CONTROL_ANY_BUTTON]) ||
                       (screen->has_told_any && !is_empty(&screen->hidden));
    if (is_any_down != screen->has_told_any)
        add(report, CONTROL_ANY_BUTTON, is_any_down);
    screen->has_told_any = is_any_down;
    return taken;
}
