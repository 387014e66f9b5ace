"""The screens. Each frame, the one that is showing gives the one to show next, or None to quit.

Lobby ──► Fight ──► Result ──► Fight or Lobby
           ▲ ▼
          Pause ◄──► Controls
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial

from fighter import Fighter
from player import Player

from inputd_client import Rebound

Players = tuple[Player, Player]

ROUNDS_TO_WIN = 2
MOVES = {
    "move.negative": "Left",
    "move.positive": "Right",
    "jump": "Jump",
    "dodge": "Dodge",
    "attack": "Attack",
    "heavy": "Heavy",
}
_SHARED = ("key_", "mouse_", "wheel_")  # the controls that are on no pad
_KNOCKOUT_FRAMES, _KNOCKOUT_SPEED = 80, 0.25


class Screen(ABC):
    context = "menu"
    speed = 1.0  # of the fight's time
    players: Players

    @abstractmethod
    def update(self) -> "Screen | None": ...


class Lobby(Screen):
    def __init__(self, players: Players) -> None:
        self.players = players
        self._on_keys: set[Player] = set()

    def has_joined(self, player: Player) -> bool:
        return player.pads > 0 or player in self._on_keys

    def update(self) -> Screen | None:
        for player, other in self.players, self.players[::-1]:
            if player.got_pad() and player in self._on_keys and not self.has_joined(other):
                player.pad.seat(player.number, other.number)  # it took the first seat with no pad
            elif player.did("accept") and all(map(self.has_joined, self.players)):
                return Fight(self.players)
            elif player.did("accept") and not player.pads:
                self._on_keys.add(player)
            elif player.did("cancel"):
                self._on_keys.discard(player)
        return self


class Fight(Screen):
    context = "fight"

    def __init__(self, players: Players) -> None:
        self.players = players
        self.wins = dict.fromkeys(players, 0)
        self.knockout_frames = 0  # left of the slow motion that ends a round
        self._start_round()

    def update(self) -> Screen | None:
        one, two = self.fighters
        if self.knockout_frames:
            self.knockout_frames -= 1
            if not self.knockout_frames:
                return self._end_round()
        else:
            one.act(two)
            two.act(one)
            if not (one.health and two.health):
                self.knockout_frames, self.speed = _KNOCKOUT_FRAMES, _KNOCKOUT_SPEED
        for fighter in self.fighters:
            fighter.move(self.speed)
        for player in self.players:
            if (trouble := player.trouble()) or player.did("pause"):
                return Pause(self, player, trouble)
        return self

    def resume(self) -> Screen:
        for fighter in self.fighters:  # a jump may have fired as the game paused, and gone unseen
            fighter.set_grounded(fighter.grounded)
        return self

    def _start_round(self) -> None:
        self.fighters = [Fighter(player) for player in self.players]
        self.speed = 1.0

    def _end_round(self) -> Screen:
        for player in (fighter.player for fighter in self.fighters if fighter.health):
            self.wins[player] += 1
            if self.wins[player] == ROUNDS_TO_WIN:
                return Result(self, player)
        self._start_round()
        return self


Item = tuple[str, Callable[[Player], Screen | None]]  # its text, and what choosing it does


class Menu(Screen):
    """A list over the fight."""

    def __init__(self, fight: Fight, player: Player, title: str, notice: str | None = None) -> None:
        self.fight = fight
        self.players = fight.players
        self.player = player  # whose prompts it shows: the last to have used it
        self.users: tuple[Player, ...] = fight.players
        self.title = title
        self.notice = notice
        self.row = 0

    @abstractmethod
    def items(self) -> list[Item]: ...

    def leave(self) -> Screen:
        return self

    def update(self) -> Screen | None:
        items = self.items()
        for player in self.users:
            if step := player.did("next") - player.did("previous"):
                self.row, self.player = (self.row + step) % len(items), player
            if player.did("accept"):
                return items[self.row][1](player)
            if player.did("cancel"):
                return self.leave()
        return self


class Pause(Menu):
    speed = 0.0

    def __init__(self, fight: Fight, player: Player, notice: str | None) -> None:
        super().__init__(fight, player, "Paused", notice)

    def items(self) -> list[Item]:
        return [
            ("Resume", lambda _: self.leave()),
            ("Controls", partial(Controls, self)),
            (f"Input buffer: {'on' if self.player.buffered else 'off'}", self._switch_buffer),
            ("Leave the match", lambda _: Lobby(self.players)),
            ("Quit", lambda _: None),
        ]

    def leave(self) -> Screen:
        return self.fight.resume()

    def _switch_buffer(self, _: Player) -> Screen:
        for player in self.players:
            player.buffered = not player.buffered
        return self


class Controls(Menu):
    speed = 0.0

    def __init__(self, pause: Pause, player: Player) -> None:
        super().__init__(pause.fight, player, f"{player}'s controls")
        self.users = (player,)
        self._pause = pause

    @property
    def listening(self) -> str | None:
        return self.player.pad.listening(player=self.player.number)

    def items(self) -> list[Item]:
        return [
            *((text, partial(self._listen, name)) for name, text in MOVES.items()),
            ("Restore defaults", self._restore),
            ("Back", lambda _: self._pause),
        ]

    def leave(self) -> Screen:
        return self._pause

    def update(self) -> Screen | None:
        if any(isinstance(line, Rebound) for line in self.player.lines):
            self.notice = self._shared_key()
            try:
                self.player.save_controls()
            except OSError as error:
                self.notice = f"Not saved: {error.strerror}"
        if self.listening and self.player.trouble():
            self.player.pad.listen(None, player=self.player.number)
        return self if self.listening else super().update()

    def _listen(self, name: str, player: Player) -> Screen:
        cancel = {control for each in self.players for control in each.bindings("pause")}
        player.pad.listen(name, keep=True, swap=True, cancel=sorted(cancel), player=player.number)
        return self

    def _restore(self, player: Player) -> Screen:
        player.pad.load_bindings("", player=player.number)
        return self

    def _shared_key(self) -> str | None:
        """`swap` settles a clash within one player's controls. The keyboard is both players'."""
        (other,) = (each for each in self.players if each is not self.player)
        keys = {it for name in MOVES for it in self.player.bindings(name) if it.startswith(_SHARED)}
        taken = (text for name, text in MOVES.items() if not keys.isdisjoint(other.bindings(name)))
        return next((f"That key is also {other}'s {text}" for text in taken), None)


class Result(Menu):
    def __init__(self, fight: Fight, winner: Player) -> None:
        super().__init__(fight, winner, f"{winner} wins")

    def items(self) -> list[Item]:
        return [
            ("Rematch", lambda _: Fight(self.players)),
            ("Back to the lobby", lambda _: Lobby(self.players)),
            ("Quit", lambda _: None),
        ]
