"""Pads for any Linux game, made with uinput."""
