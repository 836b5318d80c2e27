"""The one error that means "the input is at fault, and here is why"."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Bad input. The message is one line that names the cause."""


def check_choice(what: str, value: str | None, choices: Iterable[str]) -> None:
    known = [str(choice) for choice in choices]
    if value is not None and value not in known:
        raise InputError(f"no {what} named {value!r}; {suggestion(value, known)}")


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: its likeliest meaning, or the choices."""
    by_folded = {name.casefold(): name for name in known}
    close = difflib.get_close_matches(word.casefold(), by_folded, n=1)
    if close:
        return f"did you mean {by_folded[close[0]]!r}?"
    return f"the choices are {listing(by_folded.values())}"


def listing(names: Iterable[str], most: int = 12) -> str:
    """Names joined for a message, cut short when there are many."""
    names = list(names)
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return (", ".join(names[:most]) or "none") + rest
