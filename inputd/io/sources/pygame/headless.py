"""SDL with no window, for a process that has no other use for pygame."""

import logging
import os
from collections.abc import Mapping

from inputd.core.config import Config
from inputd.core.events import PadEvent
from inputd.core.log_events import log_event
from inputd.errors import RunError
from inputd.io.sources.mappings import lines_in_files
from inputd.io.sources.pygame.events import PygameEvents
from inputd.io.sources.pygame.gyro import queued_samples
from inputd.io.sources.pygame.platforms import keep_xinput_loaded, message_pump
from inputd.io.sources.pygame.sdl import (
    add_mapping_line,
    library,
    listings,
    platform,
    require_pygame,
)
from inputd_client.clock import monotonic_ns

log = logging.getLogger(__name__)

_HEADLESS = {
    "PYGAME_HIDE_SUPPORT_PROMPT": "1",
    "SDL_VIDEODRIVER": "dummy",
    "SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS": "1",
    "SDL_JOYSTICK_THREAD": "1",  # or on Windows an Xbox pad's reports wait for a window's messages
    "SDL_NO_SIGNAL_HANDLERS": "1",  # or SDL swallows SIGTERM
    "SDL_GAMECONTROLLER_USE_BUTTON_LABELS": "0",  # or a Nintendo pad's "a" is its east button
}
_UNLESS_SET = {
    "SDL_JOYSTICK_DISABLE_UDEV": "1",  # a container has no udev, and inotify works everywhere
    "SDL_GAMECONTROLLER_ALLOW_STEAM_VIRTUAL_GAMEPAD": "1",
}


class HeadlessSdl:
    """Every call can wait, and belongs on the thread that made it."""

    def __init__(self, config: Config) -> None:
        settings = {name: os.environ.get(name, value) for name, value in _UNLESS_SET.items()}
        self._environment_before = _set_environment(settings | _HEADLESS)
        try:
            _start_sdl()
            self._translator = PygameEvents(config, keyboard=False)
        except RunError:
            _set_environment(self._environment_before)
            raise
        for line in lines_in_files(platform()):  # those in its own variable outrank them
            add_mapping_line(line)
        self._config = config
        self._pump_messages = message_pump()
        if not any(listings()):
            log.info("no pad yet: waiting for one", extra=log_event("no_pad"))

    @property
    def has_pads(self) -> bool:
        return self._translator.has_pads

    @property
    def pads_with_motors(self) -> frozenset[str]:
        return self._translator.pads_with_motors

    def read(self) -> list[PadEvent]:
        import pygame

        if self._pump_messages:
            self._pump_messages()
        library().SDL_PumpEvents()  # pygame's own call would hold up every Python thread
        samples = queued_samples() if self._translator.reads_a_gyro else {}
        events = pygame.event.get(pump=False)
        return self._translator.translate(events, monotonic_ns(), samples)

    def configure(self, config: Config) -> None:
        if config is not self._config:
            self._config = config
            self._translator.configure(config)

    def want(self, controls: frozenset[str]) -> None:
        self._translator.want(controls)

    def rumble(self, pad: str, low: float, high: float, duration_ns: int) -> None:
        self._translator.rumble(pad, low, high, duration_ns)

    def close(self) -> None:
        import pygame

        self._translator.close()
        pygame.quit()
        _set_environment(self._environment_before)


def _set_environment(settings: Mapping[str, str | None]) -> dict[str, str | None]:
    """Returns the settings that undo these."""
    before = {name: os.environ.get(name) for name in settings}
    for name, value in settings.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
    return before


def _start_sdl() -> None:
    require_pygame()
    import pygame

    if pygame.display.get_init():
        raise RunError(
            "pygame is already running in this program, and its events can have only one reader. "
            "Hand them to inputd.Local"
        )
    keep_xinput_loaded()
    try:
        pygame.display.init()  # pygame gives no events without it
        pygame.joystick.init()
    except pygame.error as error:
        pygame.quit()
        raise RunError(f"pygame could not start: {error}") from None
