"""Puts MemAid's intervals on the answer buttons, and checks that Anki stored them.

Anki unregisters a hook that raises, and shows an error. So none of these may.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

from anki.cards import Card
from anki.consts import CARD_TYPE_REV
from aqt.reviewer import Reviewer

from ..collection.answering import Decision, decide
from ..collection.presets import is_scheduled_by_memaid
from ..collection.sql import database
from ..collection.states import leads_to_review, override, review_part
from ..collection.store import Choice
from ..scheduler.grades import BUTTONS
from ..scheduler.settings import Settings
from .session import Session

Ease = Literal[1, 2, 3, 4]


@dataclass(frozen=True)
class _Shown:
    """What the buttons say. It stands until the card is answered, whatever training does."""

    card: tuple[int, ...]
    today: int
    settings: Settings
    decision: Decision | None  # None where Anki's own intervals are shown


def _version(card: Card) -> tuple[int, ...]:
    return card.id, card.reps, card.type, card.ivl, card.due, card.current_deck_id()


class ReviewerHooks:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._shown: _Shown | None = None

    def shown_for(self, card_id: int) -> Decision | None:
        reviewer = self._session.mw.reviewer
        on_screen = reviewer.card and reviewer.card.id == card_id and reviewer.state == "answer"
        return self._shown.decision if self._shown and on_screen else None

    def before_labels(self, text: str, card: Card, kind: str) -> str:
        if kind == "reviewAnswer":
            with self._falling_back():
                self._decide(card)
                self._apply(card)
        return text

    def after_custom_scheduling(
        self, handled: tuple[bool, Any], message: str, context: Any
    ) -> tuple[bool, Any]:
        """A preset's custom scheduling code replaces the states, and can finish late."""
        card = self._session.mw.reviewer.card
        if message == "statesMutated" and card and self._session.mw.reviewer.state == "answer":
            with self._falling_back():
                self._apply(card)
        return handled

    def before_storing(
        self, answer: tuple[bool, Ease], _reviewer: Reviewer, card: Card
    ) -> tuple[bool, Ease]:
        with self._falling_back():
            self._apply(card)
        return answer

    def after_storing(self, reviewer: Reviewer, card: Card, ease: Ease) -> None:
        shown, self._shown, choice = self._shown, None, None
        with self._falling_back():
            if shown is None or shown.card[0] != card.id:
                if is_scheduled_by_memaid(
                    self._session.col, card.current_deck_id(), self._session.settings
                ):
                    self._report_override("MemAid was not asked for this card's intervals")
            elif shown.decision:
                choice = self._check_stored(
                    reviewer, card, ease - 1, shown.decision, shown.settings
                )
            self._session.record(choice)

    def _decide(self, card: Card) -> None:
        session = self._session
        settings, knowledge, before = session.settings, session.knowledge, self._shown
        question = _version(card), session.col.sched.today, settings
        if before and before.decision and (before.card, before.today, before.settings) == question:
            return
        self._shown = _Shown(*question, None)
        if knowledge and is_scheduled_by_memaid(session.col, card.current_deck_id(), settings):
            planner = knowledge.planner(settings)
            decision = decide(
                session.col, card.id, planner, knowledge.rollover_hour, knowledge.decks_by_preset
            )
            self._shown = _Shown(*question, decision)

    def _apply(self, card: Card) -> None:
        if self._shown and self._shown.decision and self._shown.card[0] == card.id:
            override(
                self._session.mw.reviewer.get_scheduling_states(), self._shown.decision.days, card
            )

    def _check_stored(
        self, reviewer: Reviewer, card: Card, button: int, decision: Decision, settings: Settings
    ) -> Choice | None:
        state = getattr(reviewer.get_scheduling_states(), BUTTONS[button])
        if review_part(state) is None:
            return None
        col, days = self._session.col, decision.days[button]
        latest = "select id, ivl from revlog where cid = ? and ease > 0 order by id desc limit 1"
        review_id, logged = database(col).first(latest, card.id) or (0, 0)
        stored = [card.ivl]
        if leads_to_review(state):
            stored += [logged, card.due - col.sched.today if card.type == CARD_TYPE_REV else 0]
        if (other := next((value for value in stored if value != days), None)) is not None:
            self._report_override(f"MemAid set an interval of {days} days, but Anki stored {other}")
            return None
        network_days, retention = decision.plan.network_days[0, button], decision.card.retention[0]
        return Choice(review_id, settings.network, float(network_days), days, float(retention))

    def _report_override(self, what: str) -> None:
        self._session.logger.warning(what)
        self._session.notices.once(
            "overridden",
            f"{what}. Another add-on, or a change in Anki, is overriding MemAid. "
            "Your answer is saved. Check your other add-ons, and look for a MemAid update.",
        )

    @contextmanager
    def _falling_back(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if self._shown:
                self._shown = _Shown(
                    self._shown.card, self._shown.today, self._shown.settings, None
                )
            self._session.report_fault(error)
