"""The window that explains one card's intervals."""

from __future__ import annotations

from anki.cards import CardId

from ...collection.answering import Decision
from ...collection.presets import is_scheduled_by_memaid
from ...collection.states import step_labels
from ...report.blocks import note
from ...report.card import explain
from ..profile.session import Session
from .page_window import PageWindow, question_of


class CardWindow(PageWindow):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "MemAid: Why This Interval?", (800, 800))

    def explain(self, card_id: int, shown: Decision | None) -> None:
        """`shown` is what the reviewer's buttons say, if they are on screen."""
        col = self.session.col
        model = self.session.model
        card = col.get_card(CardId(card_id))
        title = question_of(card)
        if not is_scheduled_by_memaid(col, card.current_deck_id(), model.settings):
            blocks = [note("MemAid is switched off for this card, so Anki sets its intervals.")]
        else:
            decision = shown or self.session.decide(card_id, model)
            blocks = explain(decision, model, step_labels(col, card.id))
        self.web.show_blocks(title, blocks)
