"""The menu's commands that move cards."""

from collections.abc import Callable

from ..session import Session
from .reschedule import start_reschedule

MOVES: dict[str, Callable[[Session], object]] = {"Reschedule": start_reschedule}
