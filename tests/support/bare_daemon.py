"""The daemon's end and its real socket on a thread, with no engine: the test supplies the lines."""

import select
import threading
from time import monotonic, sleep

from inputd.server.udp import UdpSocket
from inputd_client.clock import monotonic_ns
from inputd_protocol.daemon import Called, Commanded, DaemonEnd
from tests.support.lines import TABLE

PATIENCE_S = 30


def until(condition):
    deadline = monotonic() + PATIENCE_S
    while not (result := condition()):
        assert monotonic() < deadline, "waited in vain"
        sleep(0.002)
    return result


class BareDaemon:
    def __init__(self, host="127.0.0.1", port=0, key=None, lines_of_tick=None):
        """With `lines_of_tick`, a function of the tick, the clock is stepped."""
        self.udp = UdpSocket(host, port)
        self.address = self.udp.name
        self.end = DaemonEnd(TABLE, key, stepped=lines_of_tick is not None)
        self.lock = threading.RLock()  # hold it to stall the daemon
        self.events = []
        self.tick = 0
        self._lines_of_tick = lines_of_tick
        self._running = True
        self.publish([])
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.kill()

    @property
    def commands(self):
        return [event.command for event in self.events if isinstance(event, Commanded)]

    def publish(self, lines):
        with self.lock:
            self.tick = lines[-1].tick if lines else self.tick
            self.udp.send_batch(self.end.publish(monotonic_ns(), self.tick, lines))

    def say_goodbye(self):
        with self.lock:
            self.end.close(monotonic_ns())

    def kill(self):
        self._running = False
        self._thread.join()
        self.udp.close()

    def _serve(self):
        deadline_ns = None
        while self._running:
            select.select([self.udp], [], [], 0.002 if deadline_ns != 0 else 0)
            with self.lock:
                for datagram, address in self.udp.drain():
                    self.end.receive(monotonic_ns(), datagram, address)
                for event in self.end.pop_events():
                    self._take(event)
                while self._lines_of_tick and self.tick < self.end.step_limit(monotonic_ns()):
                    self.tick += 1
                    self.publish(self._lines_of_tick(self.tick))
                self.udp.send_batch(self.end.flush(monotonic_ns()))
                deadline_ns = self.end.next_deadline_ns()

    def _take(self, event):
        self.events.append(event)
        if isinstance(event, Called) and event.method == "echo":
            self.end.answer(event, event.params)
        elif isinstance(event, Called):
            self.end.fail(event, f"no method {event.method}")
