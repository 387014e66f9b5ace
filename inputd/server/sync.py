r"""Which client's frames lead the ticks, and what each that syncs is told. See `core/frames.py`.

A poll sends a request, and needs the answer `Polled`, which follows its tick's lines. Waiting for
that costs a round trip, so for a steady game the daemon cuts a little before the poll it expects.

    FORESEEN: the answer is      ASKED: the game is early      LATE: the answer went stale, so it
    there before the poll        or unsteady, and waits        is taken back, and asked for again

    game    ...answer..poll..    ..poll.....answer..           ...answer.....back..poll.....answer
               /         \           \     /                     /           /        \     /
    daemon  cut..........noted   ......cut..........           cut.......take back......cut.......

A client that does not lead is *in step* if it polls in the leader's frame, as a second player of
the same game does. It gets the same answers, and if it polls first, its request cuts.

A game passes on its keys and mouse just before it polls, which is after any foreseen cut. So while
a player in step has any of those bound, every frame is ASKED.
"""

from collections import deque

from inputd.core.clocks import RealClock
from inputd.core.frames import Frames, Pace
from inputd.core.runner import Runner
from inputd_protocol.daemon import DaemonEnd, Polling
from inputd_protocol.ticks import MILLISECOND_NS
from inputd_protocol.wire import limits
from inputd_protocol.wire.datagrams import Role
from inputd_protocol.wire.messages import Polled

SAME_FRAME_NS = 2 * MILLISECOND_NS

_REMEMBERED_POLLS = 64
_MAX_FRAMES_APART = 3
_CLOCK_JUMP_NS = 100 * MILLISECOND_NS

_POLL_JITTER_NS = 500_000
_MIN_CUT_NS, _MAX_CUT_NS = 300_000, 1_000_000  # beyond that, the poll had better ask
_CUT_STEP_NS = 10_000


class _HeadStart:
    """How long before its answer is needed a cut is to begin. A slow machine needs more."""

    def __init__(self) -> None:
        self._cut_ns = _MIN_CUT_NS  # to wake, run the tick and send: one cut in four takes longer
        self._planned_ns: int | None = None
        self._timed_from_ns: int | None = None

    def plan(self, needed_ns: int) -> int:
        self._planned_ns = needed_ns - self._cut_ns - _POLL_JITTER_NS
        return self._planned_ns

    def note_cut(self, now_ns: int) -> None:
        """It is timed if it was due, even when the poll's request has overtaken the alarm."""
        if self._planned_ns is not None and now_ns >= self._planned_ns:
            self._timed_from_ns = self._planned_ns
        self._planned_ns = None

    def note_sent(self, now_ns: int) -> None:
        if self._timed_from_ns is not None:
            is_slow = now_ns - self._timed_from_ns > self._cut_ns
            step_ns = 3 * _CUT_STEP_NS if is_slow else -_CUT_STEP_NS
            self._cut_ns = min(max(self._cut_ns + step_ns, _MIN_CUT_NS), _MAX_CUT_NS)
            self._timed_from_ns = None


class _Member:
    """A client that syncs."""

    def __init__(self, number: int, owned: int | None, tick_hz: int) -> None:
        self.number = number
        self.owned = owned  # a player
        self.pace = Pace(tick_hz)
        self.asked = 0  # the number of its latest poll
        self.answered = 0
        self.polled_ns = 0  # when that was, by our clock, plus the shortest way here
        self.round_trip_ns = 0
        self.is_in_step = False
        self.polls_first = False
        self._frames_apart = 0
        self._offsets_ns: deque[int] = deque(maxlen=_REMEMBERED_POLLS)

    def note(self, polling: Polling, now_ns: int) -> None:
        """The client's own clock tells when it polled, however long the request was on its way."""
        self.asked = polling.poll.number
        self.pace.note_poll(polling.poll.clock_ns)
        self.round_trip_ns = polling.least_round_trip_ns
        offset_ns = now_ns - polling.poll.clock_ns
        if self._offsets_ns and abs(offset_ns - self._offsets_ns[-1]) > _CLOCK_JUMP_NS:
            self._offsets_ns.clear()
        self._offsets_ns.append(offset_ns)
        self.polled_ns = polling.poll.clock_ns + min(self._offsets_ns)

    def note_order(self, leader: "_Member") -> None:
        """One that polls first delays the leader while it waits, which must not put it out."""
        self._frames_apart = 0 if self.shares_frame_with(leader) else self._frames_apart + 1
        has_waited = (
            0 <= leader.polled_ns - self.polled_ns <= SAME_FRAME_NS + limits.MAX_POLL_WAIT_NS
        )
        is_still_first = self.polls_first and has_waited and self._frames_apart < _MAX_FRAMES_APART
        self.polls_first = self._frames_apart == 0 or is_still_first

    def shares_frame_with(self, other: "_Member") -> bool:
        period_ns = other.pace.period_ns
        is_as_fast = abs(self.pace.period_ns - period_ns) <= period_ns // 4
        return is_as_fast and abs(self.polled_ns - other.polled_ns) <= SAME_FRAME_NS


class FrameSync:
    """Call `before_ticks` and `after_ticks` around each `advance`, and then `after_sending`."""

    def __init__(self, clock: RealClock, runner: Runner, end: DaemonEnd) -> None:
        self.deadline_ns: int | None = None  # when a turn is needed: to cut, or to take back
        self._clock = clock
        self._runner = runner
        self._end = end
        self._frames = Frames(clock, runner.tick_hz)
        self._members: dict[int, _Member] = {}
        self._leader: _Member | None = None
        self._owed: dict[_Member, int] = {}  # an answer after the next ticks, with its number
        self._cuts = False  # whether the next ticks are a frame's
        self._expects = False  # whether the leader's next frame is to be planned after them
        self._head_start = _HeadStart()

    @property
    def is_led(self) -> bool:
        return self._leader is not None

    def poll(self, polling: Polling, now_ns: int) -> None:
        number = polling.client.number
        owned = polling.client.player if polling.client.role is Role.OWN else None
        member = self._members.get(number) or _Member(number, owned, self._runner.tick_hz)
        self._members[number] = member
        member.note(polling, now_ns)
        self._choose_leader(member, owned is not None, now_ns)
        starts_frame = self._lead(member) if member is self._leader else self._follow(member)
        if member.answered < member.asked:
            self._owed[member] = member.asked
            self._cuts |= starts_frame

    def forget(self, client: int) -> None:
        member = self._members.pop(client, None)
        if member is not None and member is self._leader:
            self._set_leader(None)

    def before_ticks(self, now_ns: int) -> None:
        leader = self._leader
        if leader is None:
            return
        if self.deadline_ns is not None and now_ns >= self.deadline_ns and not self._cuts:
            self.deadline_ns = None
            if leader.answered > leader.asked:
                self._owed |= {each: each.asked for each in self._in_step()}
            else:
                self._cuts = True
        if self._cuts:
            self._frames.cut(now_ns, leader.pace)
            self._head_start.note_cut(now_ns)
            self._owed = {each: each.asked + 1 for each in self._in_step()} | self._owed

    def after_ticks(self, now_ns: int) -> None:
        leader = self._leader
        for member, number in self._owed.items():
            member.answered = number
            polled = Polled(
                number, max(self._clock.last_tick, 0), member is leader, member.is_in_step
            )
            self._end.tell_after_lines(member.number, polled)
        if leader is not None and self._cuts and leader.answered > leader.asked:
            fresh_ns = max(leader.pace.period_ns * 3 // 4, limits.MAX_POLL_WAIT_NS)
            self.deadline_ns = now_ns + fresh_ns
        elif leader is not None and self._expects:
            self._plan(leader)
        self._owed, self._cuts, self._expects = {}, False, False

    def after_sending(self, now_ns: int) -> None:
        self._head_start.note_sent(now_ns)

    def _choose_leader(self, member: _Member, is_owner: bool, now_ns: int) -> None:
        leader, is_near = self._leader, member.round_trip_ns < limits.MAX_POLL_WAIT_NS
        is_vacant = leader is None or now_ns - leader.polled_ns > limits.SILENCE_NS
        if member is leader and not is_near:
            self._set_leader(None)
        elif member is not leader and is_vacant and is_owner and is_near and self._clock.started:
            self._set_leader(member)

    def _set_leader(self, leader: _Member | None) -> None:
        self._leader, self.deadline_ns, self._cuts = leader, None, False
        self._frames.let_go()
        for member in self._members.values():
            member.is_in_step, member.polls_first = member is leader, False
            if member.answered > member.asked:
                self._owed[member] = member.asked

    def _lead(self, leader: _Member) -> bool:
        self.deadline_ns, self._expects = None, True
        for member in self._members.values():
            if member is not leader:
                member.note_order(leader)
                member.is_in_step = member.polls_first or (
                    member.is_in_step and self._follows(member)
                )
        return True

    def _follows(self, member: _Member) -> bool:
        """Whether it polled in the leader's last frame, and so may yet in this one."""
        assert self._leader is not None
        return self._leader.polled_ns - member.polled_ns < 2 * self._leader.pace.period_ns

    def _follow(self, member: _Member) -> bool:
        leader = self._leader
        if leader is None:
            return False
        is_after = member.shares_frame_with(leader)
        member.is_in_step = is_after or member.polls_first
        return member.polls_first and not is_after and leader.answered <= leader.asked

    def _plan(self, leader: _Member) -> None:
        pace = leader.pace
        if pace.period_ns:
            polls_ns = min(
                each.polled_ns for each in self._in_step() if each is leader or each.polls_first
            )
            cut_ns = polls_ns + pace.period_ns
            if pace.is_steady and not any(map(self._passes_input, self._in_step())):
                self.deadline_ns = cut_ns = self._head_start.plan(cut_ns - leader.round_trip_ns)
            self._frames.expect(cut_ns, pace)

    def _passes_input(self, member: _Member) -> bool:
        return member.owned is not None and bool(self._runner.legend(member.owned).passed)

    def _in_step(self) -> list[_Member]:
        return [member for member in self._members.values() if member.is_in_step]
