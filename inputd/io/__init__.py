"""Where events come from and are kept: sources, the journal, and users' files."""
