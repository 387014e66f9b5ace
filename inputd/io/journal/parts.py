"""Records a run that may never end as parts, each of which replays alone."""

from pathlib import Path

from inputd.core.events import Barrier, Shutdown
from inputd.core.pipeline import Pipeline
from inputd.io.journal.folder import JournalFolder
from inputd.io.journal.recorder import Scribe
from inputd.io.journal.records import later_header
from inputd_protocol.ticks import tick_time_ns

PARTS_IN_TOTAL = 10

_FIRST_TICK = 2  # an opening takes the two ticks before a part's first


class PartRecorder(Scribe):
    """A part ends at the first quiet moment past its size, and at twice that whatever goes on."""

    def __init__(self, folder: Path, max_total_bytes: int) -> None:
        self._part_bytes = max_total_bytes // PARTS_IN_TOTAL
        self._due_bytes = self._part_bytes
        room_bytes = 2 * self._part_bytes
        super().__init__(folder, JournalFolder(folder, max_total_bytes - room_bytes).files())

    def before_tick(self, tick: int, pipeline: Pipeline) -> None:
        """Quiet often comes by time alone, on ticks that are skipped, so this is when to look."""
        over_bytes = self.given_bytes - self._due_bytes
        if over_bytes < 0 or tick < _FIRST_TICK:
            return
        is_quiet = pipeline.is_quiet(tick - 1)
        if not is_quiet and over_bytes < self._part_bytes:
            return
        end_ns = tick_time_ns(tick - 1, pipeline.config.tick_hz)
        self.write(Barrier(end_ns))
        self.write(Shutdown(end_ns + 1))
        start_bytes = self.given_bytes
        self.begin_file(later_header(is_quiet=is_quiet))
        for event in pipeline.opening(tick - 1):
            self.write(event)
        # Or an opening that is larger than a part would be written on every tick.
        self._due_bytes = max(start_bytes + self._part_bytes, 2 * self.given_bytes - start_bytes)
