"""What the daemon and its clients share. Nothing here does I/O or reads a clock."""
