"""Writes MemAid's days into the states that Anki offers for a card's four buttons."""

from collections.abc import Sequence

from anki.cards import Card
from anki.scheduler_pb2 import SchedulingState, SchedulingStates

from ..scheduler.grades import BUTTONS
from .marker import marked


def review_part(state: SchedulingState) -> SchedulingState.Review | None:
    """Where a state keeps its interval in days. Learning steps and previews have none."""
    normal = _normal(state)
    match normal.WhichOneof("kind"):
        case "review":
            return normal.review
        case "relearning":
            return normal.relearning.review
    return None


def leads_to_review(state: SchedulingState) -> bool:
    """False where a step comes first."""
    return _normal(state).WhichOneof("kind") == "review"


def override(states: SchedulingStates, days: Sequence[int], card: Card) -> None:
    """All or nothing, and harmless to repeat."""
    changed = SchedulingStates()
    changed.CopyFrom(states)
    for button, interval in zip(BUTTONS, days, strict=True):
        state = getattr(changed, button)
        if (review := review_part(state)) is not None:
            review.scheduled_days = interval
            data = state.custom_data if state.HasField("custom_data") else card.custom_data
            state.custom_data = marked(data, card.reps + 1)
    states.CopyFrom(changed)


def _normal(state: SchedulingState) -> SchedulingState.Normal:
    # Reading a branch that is not set gives an empty message and changes nothing.
    is_filtered = state.WhichOneof("kind") == "filtered"
    return state.filtered.rescheduling.original_state if is_filtered else state.normal
