"""The serving end of DSU. It is given packets, states and the time, and gives packets to send."""

from collections import Counter

from msgspec import Struct

from inputd.bridges.dsu import packets
from inputd.bridges.dsu.packets import SLOTS, DsuRequest, DsuType
from inputd.bridges.gamepads.pacing import NEUTRAL, GamepadState
from inputd_protocol.address import Address, Batch
from inputd_protocol.ticks import SECOND_NS

MAX_SUBSCRIBERS = 8
SUBSCRIPTION_NS = 5 * SECOND_NS
# States are repeated, since a packet may be lost, and Cemu renews only in answer to one.
REPEAT_NS = SECOND_NS // 10

_LAST_COUNT = 0xFFFF_FFFF  # so that no client takes a farewell for an old packet


class _Subscriber(Struct):
    client_id: int
    slots: set[int]
    until_ns: int


class DsuServer:
    """All four slots are always connected. At any change Dolphin would reset all its pads."""

    def __init__(self, server_id: int) -> None:
        self.dropped: Counter[str] = Counter()  # by cause
        self._id = server_id
        self._states = [NEUTRAL for _ in SLOTS]
        self._counts = [0 for _ in SLOTS]
        self._subscribers: dict[Address, _Subscriber] = {}
        self._repeat_ns = 0

    @property
    def next_deadline_ns(self) -> int | None:
        return self._repeat_ns if self._subscribers else None

    @property
    def streams(self) -> list[tuple[Address, int]]:
        """Each address that is sent data, with each of its slots."""
        return [(to, slot) for to, each in self._subscribers.items() for slot in sorted(each.slots)]

    def receive(self, now_ns: int, packet: bytes, sender: Address) -> Batch:
        try:
            request = packets.parse_request(packet)
        except ValueError as error:
            self.dropped[str(error)] += 1
            return []
        match request.type:
            case DsuType.VERSION:
                return [(packets.version_packet(self._id), sender)]
            case DsuType.SLOTS:
                return [(packets.slot_packet(self._id, slot), sender) for slot in request.slots]
            case DsuType.DATA:
                return [(self._data(s), sender) for s in self._subscribe(now_ns, request, sender)]

    def show(self, now_ns: int, slot: int, state: GamepadState) -> Batch:
        self._states[slot] = state
        return self._publish(now_ns, slot)

    def flush(self, now_ns: int) -> Batch:
        if now_ns < self._repeat_ns:
            return []
        self._repeat_ns = now_ns + REPEAT_NS
        self._expire(now_ns)
        return [each for slot in SLOTS for each in self._publish(now_ns, slot)]

    def farewell(self, slot: int) -> bytes:
        """At rest, and unplugged: Cemu then asks until a bridge is back."""
        return packets.data_packet(self._id, slot, _LAST_COUNT, NEUTRAL, connected=False)

    def _subscribe(self, now_ns: int, request: DsuRequest, sender: Address) -> list[int]:
        """Gives the new slots. To answer a renewal would start a rally with Cemu."""
        self._expire(now_ns)
        if sender not in self._subscribers and not self._make_room(request, sender):
            self.dropped[f"from beyond the {MAX_SUBSCRIBERS} subscribers"] += 1
            return []
        subscriber = self._subscribers.setdefault(sender, _Subscriber(request.client_id, set(), 0))
        subscriber.until_ns = now_ns + SUBSCRIPTION_NS
        new = [slot for slot in request.slots if slot not in subscriber.slots]
        subscriber.slots.update(new)
        return new

    def _make_room(self, request: DsuRequest, sender: Address) -> bool:
        """Dolphin has a socket for each slot, and makes them all anew as it finds each slot.

        So in a full list, a client's address gives way to its newer one for the same slots.
        """
        if len(self._subscribers) < MAX_SUBSCRIBERS:
            return True
        newer = [set(request.slots)]
        for address, other in reversed(self._subscribers.items()):
            if (address.remote[0], other.client_id) == (sender.remote[0], request.client_id):
                if other.slots in newer:
                    del self._subscribers[address]
                    return True
                newer.append(other.slots)
        return False

    def _expire(self, now_ns: int) -> None:
        for address in [to for to, each in self._subscribers.items() if each.until_ns <= now_ns]:
            del self._subscribers[address]

    def _publish(self, now_ns: int, slot: int) -> Batch:
        subscribers = self._subscribers.items()
        wanting = [to for to, each in subscribers if slot in each.slots and now_ns < each.until_ns]
        packet = self._data(slot) if wanting else b""
        return [(packet, to) for to in wanting]

    def _data(self, slot: int) -> bytes:
        self._counts[slot] += 1
        return packets.data_packet(self._id, slot, self._counts[slot], self._states[slot])
