"""A message or request that is too large for one frame travels as several `part`s."""

from inputd_protocol.wire.limits import MAX_JOINED_BYTES, PART_BYTES
from inputd_protocol.wire.messages import Message, Part, Request, frame, frame_of, packed
from inputd_protocol.wire.packing import BadDataError


def frames(message: Message | Request) -> list[bytes]:
    """One frame, or as many parts as it takes. Raises ValueError if it is too long for those."""
    whole = packed(message)
    if len(whole) <= PART_BYTES:
        return [frame_of(whole)]
    if len(whole) > MAX_JOINED_BYTES:
        raise ValueError(f"{len(whole):,} bytes is past the limit of {MAX_JOINED_BYTES:,}")
    return [
        frame(Part(whole[at : at + PART_BYTES], last=at + PART_BYTES >= len(whole)))
        for at in range(0, len(whole), PART_BYTES)
    ]


class Joiner:
    """Puts the parts of one stream together."""

    def __init__(self) -> None:
        self._parts = bytearray()
        self._size_bytes = 0  # which goes on counting past the limit, where nothing is kept

    def add(self, part: Part) -> bytes | None:
        """The whole, if this was its last part."""
        self._size_bytes += len(part.data)
        is_within = self._size_bytes <= MAX_JOINED_BYTES
        if is_within:
            self._parts += part.data
        if not part.last:
            return None
        whole, self._parts, self._size_bytes = bytes(self._parts), bytearray(), 0
        if not is_within:
            raise BadDataError(f"larger than the limit of {MAX_JOINED_BYTES:,} bytes")
        return whole
