"""All that enters the pipeline, written down and read back. docs/replay.md has the format."""

from inputd.io.journal.reader import Journal, looks_like_journal
from inputd.io.journal.recorder import Recorder

__all__ = ["Journal", "Recorder", "looks_like_journal"]
