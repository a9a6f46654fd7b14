"""The errors and notices that a user is meant to read."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

notices = logging.getLogger("exactcbn")


class InputError(ValueError):
    """Bad input. The message names the place and the cause."""


class LimitError(InputError):
    """Input, or work that it asks for, past one of the stated limits."""


class AssumptionError(ValueError):
    """The task is mediated or has a dominant decision, so the theorem does not apply."""


class AgentError(InputError):
    """An agent exited, hung or broke the protocol."""


def unknown(what: str, name: str, valid: Iterable[str]) -> str:
    """The message for a name that does not exist, with the nearest one that does."""
    choices = list(valid)
    if not choices:
        return f"unknown {what} {name!r}; there are none"
    folded = {choice.casefold(): choice for choice in choices}
    nearest = folded[get_close_matches(name.casefold()[:100], folded, n=1, cutoff=0)[0]]
    listing = f" (of {', '.join(choices)})" if 1 < len(choices) <= 8 else ""
    return f"unknown {what} {name!r}; the nearest is {nearest!r}{listing}"


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put `place` in front of the message of any InputError raised inside."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{place}: {error}") from None


def missing_extra(extra: str, purpose: str) -> InputError:
    return InputError(f"{purpose} needs the `{extra}` extra; in a clone of exactcbn, run: pip install '.[{extra}]'")
