"""Parses what clients send, off the tick's thread: a config can take longer than many ticks."""

import threading
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import TypeVar

T = TypeVar("T")

_MAX_REST_S = 1.0

_Finish = Callable[[int], None]  # for the tick's thread to call, with the time


class ParseWorker:
    """Has at most one job for each key, and does them in the order in which they came."""

    def __init__(self) -> None:
        self.finished: deque[_Finish] = deque()
        self._jobs: dict[int, Callable[[], _Finish]] = {}
        self._has_jobs = threading.Semaphore(0)

    def submit(
        self, key: int, parse: Callable[[], T], finish: Callable[[T | Exception, int], None]
    ) -> None:
        def job() -> _Finish:
            try:
                return partial(finish, parse())
            except Exception as error:
                return partial(finish, error)

        self._jobs[key] = job
        self._has_jobs.release()

    def cancel(self, key: int) -> None:
        """A job that has begun is finished all the same."""
        self._jobs.pop(key, None)

    def run_next(self) -> bool:
        """Says whether there was one."""
        for key in list(self._jobs):
            if job := self._jobs.pop(key, None):
                self.finished.append(job())
                return True
        return False

    def start(self, wake: Callable[[], None]) -> None:
        """`wake` is called on the worker's thread, when something is finished."""
        threading.Thread(target=self._run, args=(wake,), name="inputd-parse", daemon=True).start()

    def _run(self, wake: Callable[[], None]) -> None:
        while self._has_jobs.acquire():
            start_s = time.thread_time()
            if self.run_next():
                wake()
                # Ticks share the interpreter with it, so no client may keep it busy all the time.
                time.sleep(min(time.thread_time() - start_s, _MAX_REST_S))
