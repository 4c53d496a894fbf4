"""The two ways in which work ends early."""

from collections.abc import Callable

Progress = Callable[[float], None]
"""Told the share of the work done so far. It raises `CancelledError` to stop that work."""


class InputError(ValueError):
    """Something a person gave us cannot be used. The message is one line, meant for them."""


class CancelledError(Exception):
    """The person no longer wants the result."""


def no_progress(_share: float) -> None:
    """For callers that neither show progress nor cancel."""


def part_of(progress: Progress, position: int, parts: int) -> Progress:
    """For one of several equal parts of the work."""
    return lambda share: progress((position + share) / parts)
