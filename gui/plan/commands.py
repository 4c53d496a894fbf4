"""The menu's commands that move cards."""

from collections.abc import Callable
from functools import partial

from ..profile.session import Session
from .backlog import AdvanceDialog, PostponeDialog
from .dialog import start_move
from .exams import ExamsDialog
from .hand_back import HandBackDialog
from .reschedule import start_reschedule

MOVES: dict[str, Callable[[Session], object]] = {
    "Reschedule": start_reschedule,
    "Postpone": partial(start_move, kind=PostponeDialog),
    "Advance": partial(start_move, kind=AdvanceDialog),
    "Exams": partial(start_move, kind=ExamsDialog),
    "Hand Back to Anki": partial(start_move, kind=HandBackDialog, even_if_off=True),
}
