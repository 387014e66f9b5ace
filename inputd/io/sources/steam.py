"""Steam Input mirrors each real gamepad with a virtual one.

Nothing says which mirrors which, so the virtual pads are used only while no real gamepad is. That
leaves them working where Steam keeps the real pad to itself, as on a Steam Deck.
"""

DOUBLES_A_REAL_PAD = "Steam's copy of a real gamepad"


def is_steam_virtual(vendor: int, product: int) -> bool:
    return (vendor, product) == (0x28DE, 0x11FF)
