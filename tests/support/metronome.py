"""A daemon whose edges never run out, and a game that can tell of each whether it is the next."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from inputd.core.events import Order
from inputd.io.sources.input_file import open_input
from inputd_client import Client, Edge, Gap, Rebound
from inputd_protocol.commands import Clear
from tests.support.daemon import PATIENCE_S, serve, wait_until

# Activation n of player 1 begins and triggers on tick 2n - 2 and ends on the next: 360 edges a
# second.
CONFIG = """\
tick_hz = 240

[flags]
grounded = true

[actions.beat]
bind = "south"
trigger = "repeat"
repeat_delay = "2t"
repeat_interval = "2t"
duration = "1t"
"""
_KINDS = ("begin", "trigger", "end")


@contextmanager
def metronome(folder, *arguments, config=CONFIG, **options):
    """`serve`, with its config at `folder / "inputd.toml"`."""
    (folder / "inputd.toml").write_text(config)
    (folder / "hold.txt").write_text("0 press south")
    files = "--config", folder / "inputd.toml", "--play", folder / "hold.txt"
    with serve(*files, *arguments, **options) as daemon:
        yield daemon


class Game:
    """Its polls fail on an edge that is doubled, out of order, or after an undeclared hole."""

    def __init__(self, address, key=None, first_command=0):
        self.client = Client(address, key=key, timeout=PATIENCE_S)
        self.edges = 0
        self.edges_lost = 0  # inside gaps, other than across a restart
        self.gaps = []
        self.commands = range(first_command, first_command)
        self._next_place = None  # not known until a run's first edge
        self._is_after_gap = False
        self.client.on_line(self._take)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.client.close()

    def command(self):
        """One that changes nothing here, and whose number `commands_in` finds in a journal."""
        self.client.clear(at_tick=self.commands.stop)
        self.commands = range(self.commands.start, self.commands.stop + 1)

    def until(self, condition):
        wait_until(lambda: (self.client.poll(), condition())[1])

    def play(self, edges):
        """Until so many more edges have come, with a command after each poll that brings some."""
        goal = self.edges + edges

        def play_a_frame():
            if self.client.poll():
                self.command()
            return self.edges >= goal

        wait_until(play_a_frame)

    def play_while(self, work):
        """A game that left off polling for seconds would rightly be told of a gap."""
        with ThreadPoolExecutor() as threads:
            working = threads.submit(work)
            while not working.done():
                self.play(edges=1)
            working.result()

    def settle(self):
        """Until the daemon has run a tick after taking every command."""
        echoes = []
        self.client.on_line(lambda line: isinstance(line, Rebound) and echoes.append(line))
        self.client.rebind("beat", None)
        self.until(lambda: echoes)

    def _take(self, line):
        if isinstance(line, Gap):
            self.gaps.append(line.reason)
            self._is_after_gap = True
            if line.reason == "restart":
                self._next_place = None
        elif isinstance(line, Edge) and not line.synthetic and line.reason != "shutdown":
            self._take_edge(line)

    def _take_edge(self, edge):
        assert edge.tick == 2 * (edge.id - 1) + (edge.kind == "end"), edge
        place = 3 * (edge.id - 1) + _KINDS.index(edge.kind)
        skipped = 0 if self._next_place is None else place - self._next_place
        assert skipped >= 0, f"doubled or out of order: {edge}"
        assert skipped == 0 or self._is_after_gap, f"a silent hole of {skipped} before {edge}"
        self.edges += 1
        self.edges_lost += skipped
        self._next_place = place + 1
        self._is_after_gap = False


def commands_in(journal):
    """The numbers of `Game.command`, as they reached the engine."""
    orders = (event for event in open_input(journal, None).events if isinstance(event, Order))
    ours = (order.command for order in orders if order.player == 1)
    return [command.at_tick for command in ours if isinstance(command, Clear)]
