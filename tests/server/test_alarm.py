import asyncio
import os
import sys
from contextlib import closing
from pathlib import Path

import pytest

from inputd.errors import RunError
from inputd.server.alarm import LoopAlarm, TimerfdAlarm
from inputd.server.lifecycle import new_loop
from inputd_client.clock import monotonic_ns

KINDS = [LoopAlarm, TimerfdAlarm] if sys.platform == "linux" else [LoopAlarm]


def on_the_daemons_loop(main):
    with asyncio.Runner(loop_factory=new_loop) as runner:
        return runner.run(asyncio.wait_for(main(), 60))


@pytest.mark.parametrize("kind", KINDS)
def test_an_alarm_never_rings_early(kind):
    async def main():
        rung = asyncio.Queue()
        alarm = kind(lambda: rung.put_nowait(monotonic_ns()))
        margins_ns = []
        for step in range(100):
            deadline_ns = monotonic_ns() + step * 23_000
            alarm.set(deadline_ns)
            margins_ns.append(await rung.get() - deadline_ns)
        alarm.close()
        return margins_ns

    assert min(on_the_daemons_loop(main)) >= 0


@pytest.mark.parametrize("kind", KINDS)
def test_only_the_last_deadline_counts_and_it_rings_once(kind):
    async def main():
        rung = []
        alarm = kind(lambda: rung.append(True))
        alarm.set(0)
        alarm.set(None)
        await asyncio.sleep(0.02)
        after_cancel = len(rung)
        alarm.set(0)
        while not rung:
            await asyncio.sleep(0.001)
        await asyncio.sleep(0.02)
        alarm.close()
        return after_cancel, len(rung)

    assert on_the_daemons_loop(main) == (0, 1)


if sys.platform == "linux":

    def test_a_timer_that_cannot_be_set_is_an_error():
        async def main():
            with closing(TimerfdAlarm(lambda: None)) as alarm, Path(os.devnull).open() as no_timer:
                timer, alarm._fd = alarm._fd, no_timer.fileno()
                with pytest.raises(RunError, match="timer cannot be set: Invalid argument"):
                    alarm.set(1)
                alarm._fd = timer

        on_the_daemons_loop(main)
