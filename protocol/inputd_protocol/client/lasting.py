"""The commands whose effect lasts, which a new connection must be given again."""

from msgspec.structs import replace

from inputd_protocol.commands import Capture, Command, Context, Flag, Listen, Rebind
from inputd_protocol.lines import Rebound


class LastingCommands:
    def __init__(self) -> None:
        self._latest: dict[tuple[str, str], Command] = {}
        # What the daemon confirmed for the actions that the game rebound. It is the only word of
        # what `listen` heard, and it stands if a later rebind was refused.
        self._bound: dict[str, tuple[str, ...] | None] = {}

    def note_command(self, command: Command) -> None:
        lasting = replace(command, at_tick=None)
        match command:
            case Flag(name):
                self._latest["flag", name] = lasting
            case Capture():
                self._latest["capture", ""] = lasting
            case Context():
                self._latest["context", ""] = lasting
            case Rebind(action, None):
                self._latest.pop(("rebind", action), None)
                self._bound.pop(action, None)
            case Rebind(action):
                self._latest["rebind", action] = lasting
                self._bound.setdefault(action, None)
            case Listen(str(action)):
                self._bound.setdefault(action, None)

    def note_rebound(self, rebound: Rebound) -> None:
        if rebound.action in self._bound:
            self._bound[rebound.action] = rebound.bind
            self._latest.pop(("rebind", rebound.action), None)

    def commands(self) -> list[Command]:
        rebinds = [Rebind(action, bind) for action, bind in self._bound.items() if bind is not None]
        return [*rebinds, *self._latest.values()]
