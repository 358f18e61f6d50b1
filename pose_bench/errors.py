"""Errors that a user can act on. The command line prints them without a traceback."""

from collections.abc import Iterable, Sequence


class PoseBenchError(Exception):
    """Something is wrong with the data, a model or a result."""

    exit_code = 1


class ConfigError(PoseBenchError):
    """The config or the command line asks for something impossible."""

    exit_code = 2


class UnavailableError(PoseBenchError):
    """A database or a model is not on this computer and cannot be fetched."""


def suggest(name: str, valid: Iterable[str]) -> str:
    """Finish a message about an unknown name with the nearest valid one, or with all of them."""
    from difflib import get_close_matches

    choices = sorted(valid)
    nearest = get_close_matches(name, choices, n=1)
    return f"did you mean '{nearest[0]}'?" if nearest else f"choose from: {', '.join(choices) or 'nothing'}"


def abridge(names: Sequence[str], most: int = 8) -> str:
    """The first few names, and how many more there are."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
