"""Pads from the Linux kernel. `source` is the way in; `survey` looks without opening anything."""
