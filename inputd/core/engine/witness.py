"""The links that lines leave out, for whoever explains a run. The daemon has no witness."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Protocol

from inputd.core.engine.actions import Actions
from inputd.core.engine.clock import PlayerClock
from inputd.core.engine.flags import Flags
from inputd.core.engine.gestures import Arrival, Completion, Gesture, Press
from inputd.core.engine.index import BindingIndex
from inputd.core.engine.sequences import Found
from inputd.core.engine.strokes import Stroke
from inputd.core.events import Reading
from inputd_protocol.lines import Edge


class Witness(Protocol):
    """Is told of one player's tick as it goes. It may look at anything, and changes nothing."""

    def on_bindings(self, index: BindingIndex, faces_right: Callable[[], bool]) -> None:
        """These bindings hold from now on."""

    def on_restart(self, down: Sequence[Press]) -> None:
        """Every sequence starts over, and only these presses are still down."""

    def on_turned_round(self) -> None:
        """`faces_right` may have changed."""

    def on_arrivals(self, arrivals: Sequence[Arrival], found: Found) -> None:
        """These presses and releases complete these sequences. No action has heard of them yet."""

    def on_fell_through(self, completion: Completion) -> None:
        """It takes nothing, since its `requires` do not hold."""

    def on_withheld(self, reading: Reading, controls: Iterable[str], reason: str) -> None:
        """These presses of a reading reach no binding."""

    def on_gesture(self, gesture: Gesture) -> None:
        """A binding has gone down, and its actions are about to hear of it."""

    def on_toggled_off(self, stroke: Stroke) -> None:
        """It has turned its action off, and gets no edge of its own."""

    def on_edge(self, edge: Edge, stroke: Stroke) -> None:
        """`stroke.origin` has the presses behind it, and `stroke.obstacle` what it last met."""

    def on_step(self) -> None:
        """The player's tick is over."""


class Scene(NamedTuple):
    """What a witness may look at."""

    player: int
    clock: PlayerClock
    flags: Flags
    actions: Actions


Summon = Callable[[Scene], Witness]
