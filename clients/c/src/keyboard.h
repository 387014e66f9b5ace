/* What a game may pass on from its window, and the screen that keeps typing private.
 * This follows "Keys and mouse buttons" in protocol/SPEC.md. */
#ifndef INPUTD_KEYBOARD_H
#define INPUTD_KEYBOARD_H

#include "inputd.h"
#include "spec.h"

/* Controls are numbered. A key's number is its USB usage, and the others follow. */
enum {
    CONTROL_EITHER_CTRL = 232, /* then shift, alt and meta */
    CONTROL_MOUSE_LEFT = CONTROL_EITHER_CTRL + 4,
    CONTROL_WHEEL_UP = CONTROL_MOUSE_LEFT + 5,
    CONTROL_WHEEL_DOWN,
    CONTROL_ANY_BUTTON,
    CONTROL_MOUSE,
    CONTROL_GYRO,
    CONTROL_COUNT
};

enum { MAX_CONTROLS_A_REPORT = 32 }; /* which keeps it within the size of a command */

typedef struct {
    bool has[CONTROL_COUNT];
} ControlSet;

typedef struct {
    ControlSet named, hidden; /* both are down */
    bool has_told_any;
} Screen;

/* The changes that may leave the game, in one request. */
typedef struct {
    size_t count;
    inputd_control controls[MAX_CONTROLS_A_REPORT + 1]; /* and any_button */
} Report;

/* ABSENT if there is none, as for NULL. */
int inputd__find_control(const char *name);
const char *inputd__control_name(int control);

/* Takes as many of the changes as one report can hold, which must all have a control below
 * CONTROL_MOUSE, and gives their number. Clears *is_listening once that has let a key through. */
size_t inputd__screen(Screen *screen, const ControlSet *passed, bool *is_listening,
                      const inputd_control *changes, size_t count, Report *report);

#endif
