"""The state that a newcomer is told of."""

from collections.abc import Iterator, Sequence
from copy import copy

from inputd_protocol.lines import Line, TableChange
from inputd_protocol.table import Table
from inputd_protocol.view import PlayerView, View
from inputd_protocol.wire.totals import totals_since


class Mirror:
    """Follows the lines, but only once their datagrams have left, since no tick needs it."""

    def __init__(self, table: Table) -> None:
        self._view = View(table)
        self.totals_since = totals_since({}, table, 0)  # as of the last `catch_up`
        self._unapplied: Sequence[Line] = ()
        self._still: dict[int, PlayerView] = {}  # copies, which newcomers share until a change

    @property
    def table(self) -> Table:
        self.catch_up()
        return self._view.table

    def follow(self, lines: Sequence[Line]) -> None:
        self.catch_up()
        self._unapplied = lines

    def catch_up(self) -> None:
        if self._unapplied:
            view, lines, self._unapplied, self._still = self._view, self._unapplied, (), {}
            for line in lines:
                view.apply(line)
                if type(line) is TableChange:
                    view.forget_removed()
                    self.totals_since = totals_since(self.totals_since, line.table, line.tick)

    def snapshot(self, tick: int, player: int | None) -> Iterator[list[Line]]:
        """The state as it is now, of that player or of all, a player's lines at a time.

        With every action of every player open, framing it takes as long as ten ticks. So it is
        only copied now, and framed as the client makes room.
        """
        view = View(self.table)
        view.advance(max(tick, self._view.tick))
        for number, state in self._view.players.items():
            if player in (None, number):
                if number not in self._still:
                    self._still[number] = _copy_of(state)
                view.players[number] = self._still[number]
        return (view.snapshot([each]) for each in sorted(view.players))


def _copy_of(state: PlayerView) -> PlayerView:
    still = copy(state)
    vars(still).update({name: copy(value) for name, value in vars(state).items()})
    # Only an action that is charging is ever changed in place.
    still.open |= {name: copy(each) for name, each in state.open.items() if each.trigger is None}
    return still
