"""The three paths."""

import asyncio
import logging
import socket
from collections.abc import Callable
from functools import partial
from http import HTTPStatus
from typing import cast

from websockets.asyncio.server import ServerConnection, serve
from websockets.datastructures import Headers
from websockets.http11 import Request, Response

from inputd.bridges.web import limits, metrics
from inputd.bridges.web.connection import Connection
from inputd.bridges.web.counts import Counts
from inputd.bridges.web.page import live_page
from inputd.bridges.web.session import Session, WebSettings

_MAX_LOGGED_OBJECTIONS = 32
_CLOSE_S = 1
_PATIENCE_S = 0.25  # a signal may be seen only between waits, and on Windows always is

log = logging.getLogger(__name__)
# The library would log a traceback for whatever a stranger sends, which is counted instead.
_library_log = logging.getLogger(f"{__name__}.library")
_library_log.disabled = True


def run(listener: socket.socket, settings: WebSettings, on_ready: Callable[[], None]) -> None:
    """Until it is interrupted."""
    # Unlike uvloop and Windows's own loop, this one keeps a reader whose datagram found nobody.
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        runner.run(WebBridge(settings).serve(listener, on_ready))


class WebBridge:
    def __init__(self, settings: WebSettings) -> None:
        self._settings = settings
        self._counts = Counts()
        self._status = metrics.StatusCaller(settings.address, settings.key)
        self._page = live_page(settings.address)
        self._objections: set[str] = set()
        self._sessions: set[asyncio.Task[None]] = set()

    async def serve(self, listener: socket.socket, on_ready: Callable[[], None]) -> None:
        server = await serve(
            self._run_session,
            sock=listener,
            create_connection=cast("type[Connection]", partial(Connection, self._counts)),
            process_request=self._answer,
            compression=None,
            server_header=None,
            open_timeout=limits.MAX_GREETING_S,
            close_timeout=_CLOSE_S,
            ping_interval=None,
            max_size=limits.MAX_FRAME_BYTES,
            max_queue=4,
            write_limit=limits.MAX_UNSENT_BYTES,
            logger=_library_log,
        )
        on_ready()
        try:
            await self._status.call()  # so that the log tells at once of a wrong address or key
            while True:
                await asyncio.sleep(_PATIENCE_S)
        finally:
            for session in self._sessions:
                session.cancel()
            await asyncio.gather(*self._sessions, return_exceptions=True)
            server.close()
            await asyncio.wait([asyncio.create_task(server.wait_closed())], timeout=_CLOSE_S)

    async def _run_session(self, socket: ServerConnection) -> None:
        assert isinstance(socket, Connection)
        assert socket.request
        query = socket.request.path.partition("?")[2]
        session = asyncio.create_task(Session(socket, self._settings, self._counts).run(query))
        self._sessions.add(session)
        await asyncio.wait([session])
        self._sessions.remove(session)
        if not session.cancelled() and (error := session.exception()):
            log.error("a socket was closed by a fault of the bridge", exc_info=error)

    async def _answer(self, socket: ServerConnection, request: Request) -> Response | None:
        """None lets it become a WebSocket."""
        gate, headers = self._settings.gate, request.headers
        if objection := gate.objection(headers.get_all("Host"), headers.get_all("Origin")):
            self._note_objection(objection)
            return _response(HTTPStatus.FORBIDDEN, f"{objection}\n")
        match request.path.partition("?")[0]:
            case "/ws":
                return None
            case "/":
                return _response(HTTPStatus.OK, self._page, "text/html")
            case "/metrics":
                if not gate.may_scrape(socket.remote_address[0], headers.get_all("Authorization")):
                    self._counts.refused["key"] += 1
                    return _response(HTTPStatus.FORBIDDEN, "this needs the metrics token\n")
                text = metrics.exposition(await self._status.call(), self._counts)
                return _response(HTTPStatus.OK, text, "text/plain; version=0.0.4")
        return _response(HTTPStatus.NOT_FOUND, "there are only /, /ws and /metrics\n")

    def _note_objection(self, objection: str) -> None:
        """A browser does not tell a page why its socket was refused."""
        self._counts.refused["origin"] += 1
        if objection not in self._objections and len(self._objections) < _MAX_LOGGED_OBJECTIONS:
            self._objections.add(objection)
            log.warning("refused a request: %s", objection)


def _response(status: HTTPStatus, text: str, kind: str = "text/plain") -> Response:
    body = text.encode(errors="replace")
    headers = {
        "Content-Type": f"{kind}; charset=utf-8",
        "Content-Length": str(len(body)),
        "Connection": "close",
        "Cache-Control": "no-store",
        "X-Content-Type-Options": "nosniff",
        "Content-Security-Policy": "frame-ancestors 'none'",
    }
    return Response(status.value, status.phrase, Headers(headers), body)
