"""The calls for which Anki has no public form, or a slow one. Anki itself makes each of them."""

from collections.abc import Sequence

from anki.cards import BackendCard, CardId
from anki.collection import Collection
from anki.scheduler_pb2 import SchedulingStates


def scheduling_states(col: Collection, card: CardId) -> SchedulingStates:
    """What Anki's four buttons would do to a card that need not be due."""
    return col._backend.get_scheduling_states(card)


def stored_card(col: Collection, card: CardId) -> BackendCard:
    """As `col.get_card`, without the copy into a Python object, which takes twice as long again."""
    return col._backend.get_card(card)


def update_stored_cards(col: Collection, cards: Sequence[BackendCard]) -> None:
    """As `col.update_cards`, without the copy back."""
    col._backend.update_cards(cards=cards, skip_undo_entry=False)


def optimised_fsrs_parameters(col: Collection, search: str) -> list[float]:
    """What the Optimize button computes. It stores nothing, and is empty for too few reviews."""
    fit = col._backend.compute_fsrs_params(
        search=search,
        current_params=[],
        ignore_revlogs_before_ms=0,
        num_of_relearning_steps=1,
        health_check=False,
    )
    return list(fit.params)
