"""How a source keeps what can wait away from the thread that reads it."""

import socket
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Generic, TypeVar

_Message = TypeVar("_Message")

_MAX_CLOSE_S = 5  # a driver that hangs must not keep the program from ending


class Inbox(Generic[_Message]):
    """Carries messages to one thread, which can wait for them beside other descriptors."""

    def __init__(self) -> None:
        self._messages: deque[_Message | Exception] = deque()
        self._bell, self._button = socket.socketpair()  # all that Windows can select on
        self._bell.setblocking(False)
        self._button.setblocking(False)

    def __len__(self) -> int:
        return len(self._messages)

    def fileno(self) -> int:
        return self._bell.fileno()

    def post(self, *messages: _Message | Exception) -> None:
        """Never waits."""
        self._messages.extend(messages)
        with suppress(OSError):  # it is ringing already, or closed
            self._button.send(b"\0")

    def collect(self) -> list[_Message]:
        """Never waits. An exception that was posted is raised here."""
        with suppress(BlockingIOError):
            self._bell.recv(256)
        messages = []
        for _ in range(len(self._messages)):
            message = self._messages.popleft()
            if isinstance(message, Exception):
                raise message
            messages.append(message)
        return messages

    def close(self) -> None:
        self._bell.close()
        self._button.close()


class Worker:
    """A thread whose failure is not silent: it goes to `on_error`."""

    def __init__(
        self, name: str, work: Callable[[], None], on_error: Callable[[Exception], None]
    ) -> None:
        def run() -> None:
            try:
                work()
            except Exception as error:
                on_error(error)

        self._thread = threading.Thread(target=run, name=f"inputd-{name}", daemon=True)
        self._thread.start()

    def join(self) -> None:
        self._thread.join(_MAX_CLOSE_S)
