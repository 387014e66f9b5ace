"""The feeder: plays a file, typed steps or real pads into a running daemon."""
