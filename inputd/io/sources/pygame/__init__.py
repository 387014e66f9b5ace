"""Pads from SDL, as pygame brings it: `source` runs its event loop, and `events` needs none."""
