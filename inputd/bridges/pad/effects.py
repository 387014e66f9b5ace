"""What a pad's driver does with a game's rumble effects, which uinput leaves to us. It is pure.

A game uploads effects and then plays them. Those that play at once add up.
"""

from msgspec import Struct

from inputd_protocol.ticks import MILLISECOND_NS

FULL = 0xFFFF


class RumbleEffect(Struct, frozen=True):
    low: int
    high: int
    length_ms: int  # 0 is until it is stopped
    delay_ms: int = 0


class EffectUploaded(Struct, frozen=True):
    number: int
    effect: RumbleEffect | None  # None if it was erased


class EffectPlayed(Struct, frozen=True):
    number: int
    times: int  # 0 stops it


class GainSet(Struct, frozen=True):
    gain: int


EffectRequest = EffectUploaded | EffectPlayed | GainSet


class Mixer:
    def __init__(self) -> None:
        self._effects: dict[int, RumbleEffect] = {}
        self._playing: dict[int, tuple[int, int]] = {}  # since when, and how many times
        self._gain = FULL

    def apply(self, now_ns: int, request: EffectRequest) -> None:
        match request:
            case EffectUploaded(number, None):
                self._effects.pop(number, None)
                self._playing.pop(number, None)
            case EffectUploaded(number, RumbleEffect() as effect):
                times_left = self._phase(now_ns, number)[2] if number in self._playing else 0
                self._effects[number] = effect
                self.apply(now_ns, EffectPlayed(number, times_left))
            case EffectPlayed(number, times) if times > 0 and number in self._effects:
                self._playing[number] = now_ns, times
            case EffectPlayed(number):
                self._playing.pop(number, None)
            case GainSet(gain):
                self._gain = min(max(gain, 0), FULL)

    def strengths(self, now_ns: int) -> tuple[float, float, int | None]:
        """Of the two motors, from 0 to 1, and when they may next change by themselves."""
        phases = {number: self._phase(now_ns, number) for number in self._playing}
        running = [self._effects[number] for number, (is_on, _, _) in phases.items() if is_on]
        low = min(1.0, sum(effect.low for effect in running) * self._gain / FULL**2)
        high = min(1.0, sum(effect.high for effect in running) * self._gain / FULL**2)
        return low, high, min(filter(None, (ns for _, ns, _ in phases.values())), default=None)

    def _phase(self, now_ns: int, number: int) -> tuple[bool, int | None, int]:
        """Whether it runs, until when that holds, and how many times it has left."""
        effect, (since_ns, times) = self._effects[number], self._playing[number]
        delay_ns, length_ns = effect.delay_ms * MILLISECOND_NS, effect.length_ms * MILLISECOND_NS
        if not length_ns:
            is_on = now_ns >= since_ns + delay_ns
            return is_on, None if is_on else since_ns + delay_ns, times
        done, into_ns = divmod(now_ns - since_ns, delay_ns + length_ns)
        if done >= times:
            return False, None, 0
        if not delay_ns:  # its repeats run together
            return True, since_ns + times * length_ns, times - done
        is_on = into_ns >= delay_ns
        return is_on, now_ns - into_ns + delay_ns + is_on * length_ns, times - done
