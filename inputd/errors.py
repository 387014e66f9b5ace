"""The two failures that a user is told about, and help with wording them."""

from inputd_protocol.wording import no_such, printable, quote

__all__ = ["InputError", "RunError", "no_such", "printable", "quote"]


class InputError(ValueError):
    """A config, input file or option is wrong. Commands exit with status 2."""

    def __init__(self, place: str, cause: str) -> None:
        super().__init__(place, cause)
        self.place = place
        self.cause = cause

    def __str__(self) -> str:
        return printable(f"{self.place}: {self.cause}")


class RunError(RuntimeError):
    """The request was sound, but the machine could not meet it. Commands exit with status 1."""
