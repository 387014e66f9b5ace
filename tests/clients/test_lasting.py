"""Once things are calm, the player is as the game last asked, through whichever library."""

import pytest

from inputd_protocol.commands import Capture, Context, Flag, Rebind
from tests.clients.session import CONFIG, HEARD, SPARE, Session, behaviour
from tests.support.driven import Driven
from tests.support.threadless import library

USUAL = {"south": "jump", "east": "dash"}
ARMED = USUAL | {"west": "shoot"}


@pytest.fixture(scope="module", params=["python", "c", "csharp"])
def new_game(request):
    with library(request.param) as new:
        yield new


@pytest.fixture
def session(new_game):
    with new_game() as game:
        yield Session(game)


def restart(session, polls=True):
    session.restart()
    session.run(25, polls)


def jump_on(control):
    return {control: "jump", "east": "dash"}


def test_the_second_of_two_rebinds_outlives_the_answer_to_the_first(session):
    session.give("rebind jump dpad_up")
    session.run(1)
    session.loss_up = 1
    session.give("rebind jump dpad_down")
    session.run(3)
    session.reconnect()
    assert session.behaviour == jump_on("dpad_down")


def test_a_command_waits_for_its_tick_and_the_earlier_value_holds_until_then(session):
    session.give("flag armed on", "flag armed off at 200", "rebind jump dpad_up at 200")
    session.run(3)
    session.reconnect()
    assert [command for _, command in session.commands[3:]] == [
        Flag("armed", True),
        Flag("armed", False, at_tick=200),
        Rebind("jump", ("dpad_up",), at_tick=200),
    ]
    session.run(200 - session.tick)
    assert session.behaviour == jump_on("dpad_up")


@pytest.mark.parametrize("ticks_before", [3, 60], ids=["while away", "before"])
def test_commands_whose_ticks_passed_keep_the_order_of_their_ticks(session, ticks_before):
    session.give("flag armed on at 50", "flag armed off at 40", "flag armed off")
    session.run(ticks_before)
    session.reconnect()
    assert session.behaviour == ARMED


def test_a_command_given_while_silent_follows_one_whose_tick_passed_meanwhile(session):
    session.give("flag armed off at 30")
    session.run(3)
    session.cut(40)
    session.give("flag armed on")
    session.run(10)
    assert (session.gaps, session.behaviour) == (["silence"], ARMED)
    restart(session)
    assert session.behaviour == ARMED


def test_a_new_daemon_does_not_wait_for_a_tick_of_the_old(session):
    session.give("flag armed on at 5000")
    restart(session, polls=False)
    session.give("flag wet on at 5000")
    session.run(2)
    assert session.behaviour == ARMED | {"north": "swim"}
    session.give("flag wet off at 5000")
    session.run(2)
    assert session.commands[-1][1] == Flag("wet", False, at_tick=5000)


@pytest.mark.parametrize("verb", ["finish", "interrupt", "trigger"])
def test_a_command_for_an_activation_of_the_old_daemon_is_not_sent_to_the_new(session, verb):
    session.tap("left_shoulder")
    session.run(3)
    restart(session, polls=False)
    session.tap("left_shoulder")
    session.give(f"{verb} channel")
    session.run(3)
    assert session.commands == []
    session.give(f"{verb} channel")
    session.run(1)
    assert [command.id for _, command in session.commands] == [1]


def test_a_listen_and_a_pause_end_at_the_gap_that_the_game_polls(session):
    session.give("listen jump", "pause 500")
    restart(session, polls=False)
    session.give("listen dash", "pause 500")
    session.run(3)
    assert (session.gaps[-1], session.commands) == ("restart", [])


def test_what_a_listen_heard_is_kept_though_the_game_has_gone_on_to_the_next(session):
    session.give("rebind jump dpad_up", "listen jump")
    session.loss_down = 1
    session.run(3)
    session.tap("key_a")
    session.run(1)
    session.give("listen dash", "listen")
    session.loss_down = 0
    session.run(5)
    restart(session)
    assert session.behaviour == jump_on("key_a")


@pytest.mark.parametrize("ticks_between", [0, 5])
def test_a_refused_rebind_leaves_the_one_before_it_in_force(session, ticks_between):
    for control in ("dpad_down", "dpad_up", "nowhere", "never"):
        session.give(f"rebind jump {control}")
        session.run(ticks_between)
    for _ in range(2):
        session.reconnect()
        assert session.behaviour == jump_on("dpad_up")


def test_restored_bindings_stay_the_configs_own(session):
    for instruction in ("rebind jump dpad_up", "rebind jump"):
        session.give(instruction)
        session.run(5)
    for hidden in (True, False):
        session.hide_names(hidden)
        session.run(3)
    for _ in range(2):
        restart(session)
        assert session.commands[-1][1] == Rebind("jump", None)


def test_names_that_a_reload_took_away_are_still_sent(session):
    session.hide_names(True)
    session.run(2)
    session.give("flag armed on", "context menu", "rebind jump dpad_up")
    restart(session)
    assert session.behaviour == jump_on("dpad_up") | {"west": "shoot", "start": "confirm"}


def test_a_game_that_loads_keeps_its_player_and_comes_back_to_no_old_press(session):
    session.give("flag armed on")
    session.tap("south")
    session.tap("left_shoulder")
    session.run(200, polls=False)
    session.run(1)
    edges = [(e["action"], e["edge"], e["synthetic"]) for e in session.lines if "edge" in e]
    assert edges == [("channel", "begin", True), ("channel", "trigger", True)]
    assert (session.gaps, len(session.commands), session.behaviour) == (["unpolled"], 1, ARMED)


def test_what_is_kept_for_a_new_connection_is_bounded_and_ends_with_the_last(session):
    session.give("flag wet on")
    session.cut(140)
    session.give(*(f"flag armed off at {9000 + each}" for each in range(1100)))
    session.give("flag armed on at 20000")
    restart(session)
    session.run(100)
    assert session.behaviour == ARMED | {"north": "swim"}
    assert len(session.commands) <= 1024


class RandomGame:
    """For each subject it names ticks in rising order, so its last word is also the latest."""

    def __init__(self, session):
        self.session = session
        self.random = session.random
        self.wanted = {}
        self._last_tick = {}
        self._listening = None
        self._heard = set()
        self._seen = 0

    def play(self, ticks, is_busy=True):
        for _ in range(ticks):
            self.session.run(1, polls=not is_busy or self.random.random() < 0.7)
            self._read_lines()
            if self._listening and self.random.random() < 0.3:
                self.session.tap(self._listening[1])
            while is_busy and self.random.random() < 0.2:
                self._command()

    def _read_lines(self):
        for line in self.session.lines[self._seen :]:
            if line.get("event") == "gap" and line["reason"] != "silence":
                self._listening = None
                if line["reason"] == "restart":
                    self._last_tick.clear()
            elif "bind" in line and (line["action"], *line["bind"]) == self._listening:
                self.wanted[line["action"]] = Rebind(line["action"], tuple(line["bind"]))
                self._listening = None
        self._seen = len(self.session.lines)

    def _command(self):
        choice = self.random.choice
        subject = choice(["armed", "wet", "capture", "context", "jump", "dash", "jump", "dash"])
        if self._listening and subject == self._listening[0]:
            return
        tick, last_tick = self.session.game.tick, self._last_tick.get(subject, 0)
        is_clear = last_tick < tick - 15  # the game's tick may be half a second ahead
        if subject in ("jump", "dash") and is_clear and self.random.random() < 0.2:
            self._listen(subject)
            return
        text, command = self._some_command(subject)
        if not is_clear or self.random.random() < 0.3:
            self._last_tick[subject] = max(last_tick, tick + choice([1, 2, 5, 30, 200]))
            text += f" at {self._last_tick[subject]}"
        self.session.give(text)
        if command:
            self.wanted[subject] = command

    def _listen(self, action):
        # Each control is heard once for an action, so that no older line can pass for the answer.
        unheard = [each for each in HEARD if (action, each) not in self._heard]
        if unheard and not self._listening:
            self._listening = action, unheard[0]
            self._heard.add(self._listening)
            self.session.give(f"listen {action}")

    def _some_command(self, subject):
        on, word = self.random.choice([(True, "on"), (False, "off")])
        if subject in ("armed", "wet"):
            return f"flag {subject} {word}", Flag(subject, on)
        if subject == "capture":
            return f"capture {word}", Capture(on)
        if subject == "context":
            name = "menu" if on else "foot"
            return f"context {name}", Context(name)
        control = self.random.choice([*SPARE, "nowhere", ""])
        command = Rebind(subject, (control,) if control else None)
        return f"rebind {subject} {control}".strip(), None if control == "nowhere" else command

    def suffer(self):
        session, choice = self.session, self.random.choice
        session.loss_up = session.loss_down = choice([0, 0.2, 0.5])
        session.max_delay_ticks = choice([0, 1, 4])
        self.play(self.random.randint(1, 30))
        mishap = choice(["restart", "restart", "up", "down", "both", "reload"])
        if mishap == "restart":
            session.restart()
        elif mishap == "reload":
            session.hide_names(choice([True, False]))
        else:
            session.loss_up, session.loss_down = mishap != "down", mishap != "up"
            self.play(choice([8, 30, 140]), is_busy=choice([True, False]))

    def settle(self):
        session = self.session
        session.loss_up = session.loss_down = session.max_delay_ticks = 0
        session.hide_names(False)
        self.play(30, is_busy=False)
        while self._listening or session.tick <= max(self._last_tick.values(), default=0):
            self.play(5, is_busy=False)


def check_random_session(session, rounds):
    game = RandomGame(session)
    for _ in range(rounds):
        for _ in range(session.random.randint(1, 4)):
            game.suffer()
        game.settle()
        engine = Driven(CONFIG)
        engine.at(1, commands=list(game.wanted.values()))
        assert session.behaviour == behaviour(engine, 1)


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(each, marks=pytest.mark.system) for each in range(1, 6))]
)
def test_random_commands_through_random_mishaps_end_as_the_game_last_asked(new_game, seed):
    with new_game() as game:
        check_random_session(Session(game, seed), rounds=8 if seed else 3)
