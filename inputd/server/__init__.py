"""The daemon: its clock, its socket and its life from start to goodbye."""
