"""The Python client's whole API, on the made-up network and clock of `network.py`."""

from inputd_client import base
from inputd_client.base import BaseClient
from inputd_protocol.lines import Edge
from inputd_protocol.wire.limits import MAX_POLL_WAIT_NS


class SimulatedClient(BaseClient):
    """Takes the options of `Network.join`. `lines` has all that it has polled."""

    def __init__(self, network, **options):
        assert base.monotonic_ns() == network.now_ns, "use `keep_time_of` first"
        super().__init__("192.0.2.2")
        self.network, self.lines = network, []
        self.game = network.join(**options)
        self._end, self._socket = self.game.end, self.game
        self._apply_welcome()
        self.on_line(self.lines.append)

    def after(self, ms=50):
        """The edges of a poll so much later, each as `ACTION KIND [REASON]`."""
        self.network.run(ms)
        return words(self.poll())

    def step(self, ticks=1):
        self._ask_to_step(ticks)
        self.network.run_until(self._has_stepped)
        return words(self.poll())

    def leave(self):
        self.game.transmit(self._end.leave())
        self.game.kill()

    def given(self, kind):
        return [line for line in self.lines if isinstance(line, kind)]

    def _flush_soon(self):
        self.game.flush()

    def _catch_up(self, udp, now_ns):
        if sync := self._end.begin_poll(now_ns):
            self.game.flush()
            while sync.is_awaited and self.network.now_ns < now_ns + MAX_POLL_WAIT_NS:
                self.network.run(ms=0.05)
            sync.finish(now_ns)

    def _disown(self):
        """It has no socket for a forked child to let go of."""


def keep_time_of(network, monkeypatch):
    monkeypatch.setattr(base, "monotonic_ns", lambda: network.now_ns)
    return network


def words(lines):
    edges = (line for line in lines if isinstance(line, Edge))
    return [" ".join(filter(None, (e.action, e.kind, e.reason))) for e in edges]
