/* What a game shows of one player's controls. This follows "Legends" in protocol/SPEC.md. */
#ifndef INPUTD_LEGEND_H
#define INPUTD_LEGEND_H

#include "keyboard.h"
#include "value.h"

typedef enum { SECTION_ACTIONS, SECTION_AXES, SECTION_SAVED, SECTION_COUNT } Section;

typedef struct {
    char axis[NAME_SIZE];
    inputd_tuning tuning;
} NamedTuning;

/* All zeros but for the room is that of a daemon without the feature `game`. */
typedef struct {
    char *text; /* the sections, one after another */
    size_t capacity, size;
    struct {
        size_t start, size; /* 0 if it has not come, or did not fit */
    } sections[SECTION_COUNT];
    char family[NAME_SIZE];
    ControlSet passed;
    size_t tuning_count;
    NamedTuning tunings[MAX_AXES];
} Legend;

/* The game's strings must last until its next poll, whatever arrives meanwhile. */
typedef struct {
    Legend arrived, shown;
    bool differ;
} LegendPair;

typedef struct {
    const char *prompt;
    const char *bindings; /* each with its terminator, one after another */
    size_t binding_count;
} Caption;

/* One block, for free(). NULL if there is no memory. */
LegendPair *inputd__allocate_legends(size_t count);

/* Whether the fields of a message `legend` are well formed. Only such a one may be applied. */
bool inputd__is_legend(const Value *message);
void inputd__apply_legend(Legend *legend, const Value *message);
void inputd__clear_legend(Legend *legend);
void inputd__show_legend(LegendPair *pair);

/* False if it has none. */
bool inputd__find_caption(const Legend *legend, Section section, const char *name,
                          Caption *caption);
/* NULL after the last. */
const char *inputd__caption_binding(const Caption *caption, size_t index);
inputd_tuning inputd__find_tuning(const Legend *legend, const char *axis);
/* NULL if it has none. */
const char *inputd__saved_text(const Legend *legend);

#endif
