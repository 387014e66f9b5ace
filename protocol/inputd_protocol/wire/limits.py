"""The sizes and timers of SPEC.md."""

from inputd_protocol.ticks import MILLISECOND_NS, SECOND_NS

MAX_DATAGRAM_BYTES = 1200
MIN_HELLO_BYTES = 128
CHUNK_BYTES = 1024  # of a stream, in one datagram
WINDOW_BYTES = 32 * 1024  # of a stream, sent and not yet acknowledged
BLOCK_BYTES = 8 * 1024  # of a backlog, sent to one client before the next has its turn
MAX_MESSAGE_BYTES = 0xFFFF
PART_BYTES = BLOCK_BYTES  # what is longer is sent in parts, where the other end takes those
MAX_JOINED_BYTES = 1024 * 1024  # of all the parts of one message or request
MAX_ITEMS = 4096  # in one array or map
MAX_INTEGER = 2**63 - 1
MAX_STEPPED_YEARS = 100  # so that game time in nanoseconds stays such an integer

MAX_CLIENTS = 512
MAX_EXTRA_TOOLS = 8  # beyond those, so that a full daemon still answers a health check
MAX_BACKLOG_BYTES = 256 * 1024
MAX_OVERRUN_NS = SECOND_NS  # past that, for a client that is reading all the while
HOLD_AXES_FROM_BYTES = 8 * 1024  # of backlog
MAX_REQUEST_BACKLOG_BYTES = MAX_JOINED_BYTES + 64 * 1024  # with room for the parts' own bytes
MAX_SPENT_COOKIES = 16384

RATE_PERIOD_NS = 100 * MILLISECOND_NS
RATE_BUDGET = 1000  # for each client and period; a datagram costs 1, and so does a request
CALL_COST = 20

FIRST_RESEND_NS = 2 * MILLISECOND_NS
EAGER_RESEND_NS = MILLISECOND_NS  # in its place, for the daemon
MAX_RESEND_NS = 32 * MILLISECOND_NS  # unless the round trip is longer
RESEND_CHUNKS = 8
LOSSY_NS = 10 * SECOND_NS  # for how long one lost datagram marks its link
# The most that the daemon gives a clean link to answer: many clients on one machine take turns.
MAX_PATIENCE_NS = 3 * MILLISECOND_NS
MAX_PATIENCE_A_CLIENT_NS = MILLISECOND_NS // 10
KEEPALIVE_NS = 200 * MILLISECOND_NS
KEEPALIVE_RESEND_NS = 20 * MILLISECOND_NS
HANDSHAKE_RESEND_NS = 100 * MILLISECOND_NS
MAX_POLL_WAIT_NS = 4 * MILLISECOND_NS
MIN_POLL_GAP_NS = 2 * MILLISECOND_NS  # a poll that follows another sooner is of the same frame
MIN_MOVE_GAP_NS = 4 * MILLISECOND_NS  # motion is summed for so long, unless a request follows it
MAX_UNANSWERED_POLLS = 3  # in a row; then a client rests from sync
POLL_REST_NS = SECOND_NS
SILENCE_NS = 500 * MILLISECOND_NS
REJECTED_REST_NS = SECOND_NS
STOP_RESENDING_NS = SECOND_NS
FROZEN_NS = 3 * SECOND_NS
FORGET_NS = 5 * SECOND_NS
COOKIE_LIFE_NS = 10 * SECOND_NS
GOODBYE_SILENCE_NS = SILENCE_NS  # so that a dead client does not keep the daemon for a second
MAX_GOODBYE_NS = 3 * SECOND_NS
