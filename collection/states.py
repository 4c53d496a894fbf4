"""Writes MemAid's days into the states that Anki offers for a card's four buttons."""

from collections.abc import Sequence

from anki.cards import Card, CardId
from anki.collection import Collection
from anki.lang import without_unicode_isolation
from anki.scheduler.v3 import Scheduler as V3Scheduler
from anki.scheduler_pb2 import SchedulingState, SchedulingStates

from ..scheduler.grades import BUTTONS
from .marker import Note, marked
from .private_api import scheduling_states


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


def step_labels(col: Collection, card: CardId) -> list[str | None]:
    """Anki's label for each button that is a step or a preview, and None for the others."""
    assert isinstance(col.sched, V3Scheduler)
    states = scheduling_states(col, card)
    return [
        None if leads_to_review(getattr(states, button)) else without_unicode_isolation(label)
        for button, label in zip(BUTTONS, col.sched.describe_next_states(states), strict=True)
    ]


def override(
    states: SchedulingStates,
    days: Sequence[int],
    card: Card,
    notes: Sequence[Note] = (Note(),) * len(BUTTONS),
    *,
    skip_steps: bool = False,
) -> None:
    """All or nothing, and harmless to repeat."""
    changed = SchedulingStates()
    changed.CopyFrom(states)
    if skip_steps:
        _graduate_good(changed)
    for button, interval, note in zip(BUTTONS, days, notes, strict=True):
        state = getattr(changed, button)
        if (review := review_part(state)) is not None:
            review.scheduled_days = interval
            data = state.custom_data if state.HasField("custom_data") else card.custom_data
            state.custom_data = marked(data, card.reps + 1, note)
    states.CopyFrom(changed)


def _graduate_good(states: SchedulingStates) -> None:
    """Puts a review in the place of Good's step, as Anki would after the last one."""
    step = _normal(states.good)
    ease = _normal(states.easy).review.ease_factor
    if step.HasField("relearning"):
        review = SchedulingState.Review()
        review.CopyFrom(step.relearning.review)  # with the ease, lapses and memory state
    elif step.HasField("learning") and ease:  # Anki would store an ease of 0 for good
        review = SchedulingState.Review(ease_factor=ease)
        if step.learning.HasField("memory_state"):
            review.memory_state.CopyFrom(step.learning.memory_state)
    else:
        return
    # Outside any filtered state, which is what sends the card back to its home deck.
    states.good.normal.review.CopyFrom(review)


def _normal(state: SchedulingState) -> SchedulingState.Normal:
    # Reading a branch that is not set gives an empty message and changes nothing.
    is_filtered = state.WhichOneof("kind") == "filtered"
    return state.filtered.rescheduling.original_state if is_filtered else state.normal
