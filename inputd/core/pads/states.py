"""Where the controls of some pads stand, so that they can be plugged in again as they are."""

from msgspec.structs import replace

from inputd.core.events import PadEvent, Plug, Report, Unplug


class PadStates:
    def __init__(self) -> None:
        self._plugs: dict[str, Plug] = {}

    def __len__(self) -> int:
        return len(self._plugs)

    def note(self, event: PadEvent) -> None:
        if isinstance(event, Plug):
            self._plugs[event.pad] = event
        elif isinstance(event, Unplug):
            self._plugs.pop(event.pad, None)
        elif isinstance(event, Report) and (plug := self._plugs.get(event.pad)):
            self._plugs[event.pad] = replace(plug, values={**plug.values, **event.values})

    def plugs(self, time_ns: int) -> list[Plug]:
        return [replace(plug, time_ns=time_ns) for plug in self._plugs.values()]
