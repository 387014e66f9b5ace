"""Pads for emulators, by the DSU protocol that Cemuhook began."""
