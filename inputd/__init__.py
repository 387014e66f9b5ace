"""An input server for games: gamepads in, buffered action edges out.

The names in `__all__` are the public interface. Below it, all but `testing` is internal.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from inputd.core.engine import Verdict
    from inputd.errors import InputError, RunError
    from inputd.local import Local

__all__ = ["InputError", "Local", "RunError", "Verdict"]
__version__ = "0.1.0"

# Imported on first use: every command, and every pytest run, passes through this file.
_HOMES = {"InputError": "errors", "Local": "local", "RunError": "errors", "Verdict": "core.engine"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
