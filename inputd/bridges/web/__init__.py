"""`inputd bridge web`: the daemon over WebSocket, a live page, and metrics. See docs/web.md.

    browser ── server ── gate ── session ── relay ── daemon
               paths     who     a socket   its own connection

Only `server`, `session` and `connection` need the extra `web`.
"""
