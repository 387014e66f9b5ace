"""A socket's connection to the daemon, with a list in place of the socket."""

import asyncio
import json

from inputd.bridges.web.frames import read_query
from inputd.bridges.web.limits import MAX_WAITING_ANSWERS
from inputd.bridges.web.relay import Relay
from inputd_protocol.commands import Listen
from tests.support.daemon import PATIENCE_S, serve


def test_listens_that_find_no_daemon_are_cancelled_and_only_so_many_answers_wait(config):
    async def run(daemon):
        frames = asyncio.Queue()

        def send(texts):
            for text in texts:
                frames.put_nowait(json.loads(text))

        relay = Relay(daemon.address, None, read_query("player=2"), None, send)
        await relay.join()
        daemon.process.terminate()
        while (await frames.get()).get("event") != "goodbye":
            pass
        relay.hold("slow", True)
        for _ in range(2 * MAX_WAITING_ANSWERS):
            relay.request(Listen("jump"))
        relay.hold("slow", False)
        answers = [await frames.get(), *(frames.get_nowait() for _ in range(frames.qsize()))]
        await relay.close()
        return [(each["event"], each["player"], each["action"]) for each in answers]

    with serve("-c", config) as daemon:
        answers = asyncio.run(asyncio.wait_for(run(daemon), PATIENCE_S))
    assert answers == [("listen_cancelled", 2, "jump")] * MAX_WAITING_ANSWERS
