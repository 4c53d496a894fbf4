"""Puts MemAid's intervals on the answer buttons, and checks that Anki stored them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from anki.cards import Card
from anki.consts import CARD_TYPE_REV
from aqt.reviewer import Reviewer

from ...collection.answering import Decision
from ...collection.presets import Preset, is_scheduled_by_memaid, preset_of
from ...collection.sql import database
from ...collection.states import leads_to_review, override, review_part
from ...learning.store import IntervalRecord
from ...scheduler.grades import BUTTONS
from ...scheduler.history.days import now_ms
from ...scheduler.settings import Settings
from ..profile.session import Session

Ease = Literal[1, 2, 3, 4]
_ID_SLACK_MS = 1000  # Anki raises a log row's id until it is unused


class _Terms(NamedTuple):
    """All that may change a card's buttons once they have been shown. Training may not."""

    session: Session
    card: tuple[int, ...]
    today: int
    settings: Settings
    preset: Preset


@dataclass(frozen=True)
class _Shown:
    terms: _Terms
    decision: Decision


class ReviewerHooks:
    def __init__(self, current: Callable[[], Session | None]) -> None:
        self._current = current
        self._asked_for: int | None = None  # the card whose buttons Anki drew last
        self._shown: _Shown | None = None  # None where they have Anki's own intervals

    def shown_for(self, card_id: int) -> Decision | None:
        if not (self._shown and self._asked_for == card_id):
            return None
        reviewer = self._shown.terms.session.mw.reviewer
        on_screen = reviewer.card and reviewer.card.id == card_id and reviewer.state == "answer"
        return self._shown.decision if on_screen else None

    def pass_over(self, card: Card | None) -> None:
        """The card on screen as MemAid starts may already show Anki's intervals."""
        self._asked_for = card.id if card else None
        self._shown = None

    def before_labels(self, text: str, card: Card, kind: str) -> str:
        if kind == "reviewAnswer":
            before = self._shown
            self._shown = None
            self._asked_for = card.id
            if (session := self._current()) and (shown := _decide(session, card, before)):
                _apply(shown.decision, session.mw.reviewer, card)
                self._shown = shown  # only now, so that after an error Anki's intervals stand
        return text

    def after_custom_scheduling(
        self, handled: tuple[bool, Any], message: str, context: Any
    ) -> tuple[bool, Any]:
        """A preset's custom scheduling code replaces the states, and can finish late."""
        if message == "statesMutated" and self._shown:
            self._apply_again(self._shown.terms.session.mw.reviewer)
        return handled

    def before_storing(
        self, answer: tuple[bool, Ease], reviewer: Reviewer, _card: Card
    ) -> tuple[bool, Ease]:
        self._apply_again(reviewer)
        return answer

    def after_storing(self, reviewer: Reviewer, card: Card, ease: Ease) -> None:
        shown = self._shown
        asked_for = self._asked_for
        record = None
        self.pass_over(None)
        if not (session := self._current()):
            return
        if asked_for != card.id:
            if is_scheduled_by_memaid(session.col, card.current_deck_id(), session.settings):
                _report_override(session, "MemAid was not asked for this card's intervals")
        elif shown:
            record = _check_stored(reviewer, card, ease - 1, shown)
        session.learning.after_answer(record)
        session.phones.after_change()

    def _apply_again(self, reviewer: Reviewer) -> None:
        if (card := reviewer.card) and (decision := self.shown_for(card.id)):
            _apply(decision, reviewer, card)


def _apply(decision: Decision, reviewer: Reviewer, card: Card) -> None:
    states = reviewer.get_scheduling_states()
    override(states, decision.days, card, decision.notes, skip_steps=decision.skips_steps)


def _decide(session: Session, card: Card, before: _Shown | None) -> _Shown | None:
    col = session.col
    model = session.model
    home = card.current_deck_id()
    if not is_scheduled_by_memaid(col, home, settings := model.settings):
        return None
    version = card.id, card.reps, card.type, card.ivl, card.due, home
    terms = _Terms(session, version, col.sched.today, settings, preset_of(col, home, settings))
    if before and before.terms == terms:
        return before
    return _Shown(terms, session.decide(card.id, model))


def _check_stored(
    reviewer: Reviewer, card: Card, button: int, shown: _Shown
) -> IntervalRecord | None:
    state = getattr(reviewer.get_scheduling_states(), BUTTONS[button])
    if review_part(state) is None:
        return None
    session = shown.terms.session
    decision = shown.decision
    col = session.col
    days = decision.days[button]
    review_id, logged = database(col).first(
        "select id, ivl from revlog where cid = ? and ease > 0 and id < ? order by id desc limit 1",
        *(card.id, now_ms() + _ID_SLACK_MS),
    ) or (0, 0)
    stored = [card.ivl]
    if leads_to_review(state):
        stored += [logged, card.due - col.sched.today if card.type == CARD_TYPE_REV else 0]
    if (other := next((value for value in stored if value != days), None)) is not None:
        _report_override(session, f"MemAid set an interval of {days} days, but Anki stored {other}")
        return None
    network_days = decision.intervals.network_days[0, button]
    retention = decision.card.retention[0]
    network = shown.terms.settings.network
    return IntervalRecord(review_id, network, float(network_days), days, float(retention))


def _report_override(session: Session, what: str) -> None:
    session.addon.logger.warning(what)
    session.notices.once(
        "overridden",
        f"{what}. Another add-on, or a change in Anki, is overriding MemAid. "
        "Your answer is saved. Check your other add-ons, and look for a MemAid update.",
    )
