"""All that enters the pipeline, written down and read back. docs/replay.md has the format."""

from inputd.journal.reader import Journal, looks_like_journal
from inputd.journal.recorder import Recorder

__all__ = ["Journal", "Recorder", "looks_like_journal"]
