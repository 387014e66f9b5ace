"""Keyboard keys by their place on a US keyboard, as the kernel numbers them."""

from collections.abc import Mapping

from inputd.core.controls import MODIFIERS

# Runs of keys with consecutive numbers, by the number of the first.
_KERNEL_RUNS = {
    1: "escape 1 2 3 4 5 6 7 8 9 0 minus equals backspace",
    15: "tab q w e r t y u i o p left_bracket right_bracket enter",
    29: "left_ctrl a s d f g h j k l semicolon apostrophe grave",
    42: "left_shift backslash z x c v b n m comma period slash right_shift",
    55: "numpad_multiply left_alt space caps_lock f1 f2 f3 f4 f5 f6 f7 f8 f9 f10",
    71: "numpad_7 numpad_8 numpad_9 numpad_minus numpad_4 numpad_5 numpad_6 numpad_plus",
    79: "numpad_1 numpad_2 numpad_3 numpad_0 numpad_period",
    87: "f11 f12",
    96: "numpad_enter right_ctrl numpad_divide",
    100: "right_alt",
    102: "home up page_up left right end down page_down insert delete",
    125: "left_meta right_meta",
}


def _controls_of(key: str) -> tuple[str, ...]:
    either_side = key.partition("_")[2]
    return (f"key_{key}", f"key_{either_side}") if either_side in MODIFIERS else (f"key_{key}",)


def _table(runs: Mapping[int, str]) -> dict[int, tuple[str, ...]]:
    return {
        number: _controls_of(key)
        for first, run in runs.items()
        for number, key in enumerate(run.split(), first)
    }


KEY_CONTROLS: Mapping[int, tuple[str, ...]] = _table(_KERNEL_RUNS)
