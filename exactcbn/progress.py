"""How long work reports its progress."""

from collections.abc import Callable

Progress = Callable[[int, int, str], None]
"""Called with the units done, the units known of so far, and what is being worked on."""


def silent(done: int, total: int, label: str) -> None:
    """Report nothing."""
