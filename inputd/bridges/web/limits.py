"""The limits that docs/web.md states."""

MAX_SESSIONS = 64  # WebSockets
MAX_CONNECTIONS = 128  # of TCP, whatever they have said so far
MAX_GREETING_S = 10  # for the HTTP request, and again for an answer or a config

MAX_COMMAND_BYTES = 2048
MAX_FRAME_BYTES = 2 * 1024 * 1024  # room for the largest config, as JSON writes it
MAX_FRAGMENTS = 1024  # of one frame
MAX_FRAMES_A_SECOND = 5000
MAX_BYTES_A_SECOND = 8 * 1024 * 1024

MAX_UNSENT_BYTES = 64 * 1024  # here, and as much again in the kernel
MAX_WAITING_ANSWERS = 1024  # to requests that found no daemon, while a socket is behind
PING_EVERY_S = 0.5
MAX_PONG_S = 1
MAX_SILENCE_S = 60
