/* What a game asks of a player's legend. */
#include "player.h"

static Caption find_caption(const inputd_player *player, const char *name, bool is_axis) {
    Caption caption = {"", NULL, 0};
    if (!player || !name)
        return caption;
    bool is_action =
        !is_axis && (inputd__find_caption(player->legend, SECTION_ACTIONS, name, &caption) ||
                     inputd__table_index(&player->world->table, INPUTD_ACTIONS, name) != ABSENT);
    if (!is_action)
        inputd__find_caption(player->legend, SECTION_AXES, name, &caption);
    return caption;
}

const char *inputd_family(const inputd_player *player) {
    return player ? player->legend->family : "";
}

const char *inputd_prompt(const inputd_player *player, const char *name) {
    return find_caption(player, name, false).prompt;
}

const char *inputd_axis_prompt(const inputd_player *player, const char *axis) {
    return find_caption(player, axis, true).prompt;
}

const char *inputd_binding(const inputd_player *player, const char *name, size_t index) {
    Caption caption = find_caption(player, name, false);
    return inputd__caption_binding(&caption, index);
}

const char *inputd_axis_binding(const inputd_player *player, const char *axis, size_t index) {
    Caption caption = find_caption(player, axis, true);
    return inputd__caption_binding(&caption, index);
}

inputd_tuning inputd_get_tuning(const inputd_player *player, const char *axis) {
    return inputd__find_tuning(player ? player->legend : NULL, axis);
}

inputd_status inputd_save_bindings(const inputd_player *player, const char **text) {
    *text = player ? inputd__saved_text(player->legend) : NULL;
    if (*text)
        return INPUTD_OK;
    if (!player)
        return INPUTD_BAD_ARGUMENT;
    return *player->legend->family ? INPUTD_NO_ROOM : INPUTD_OLD_DAEMON;
}
