"""Study Weakest: a filtered deck of the cards that a person is least likely to recall."""

from __future__ import annotations

from aqt.operations import CollectionOp
from aqt.qt import QDialog, QDialogButtonBox, QFormLayout, QSpinBox, QVBoxLayout, qconnect

from ...collection.yielding_writes import FILTERED_DECK
from ...learning.recall_cache import Recalls
from ...learning.weakest_deck import build_weakest_deck, weakest_cards
from ...report.blocks import counted
from ..profile.session import Session
from ..profile.syncing import sync_first
from ..shared.widgets import choose_current_deck, deck_chooser, plain_label
from ..shared.worker import LatestJob


def start_study_weakest(session: Session) -> None:
    def show() -> None:
        if session.is_current:
            session.show_window(WeakestDialog)

    sync_first(session.mw, then=show)


class WeakestDialog(QDialog):
    def __init__(self, session: Session) -> None:
        super().__init__(session.mw)
        self.setWindowTitle("MemAid Study Weakest")
        self.setModal(True)  # an answer given meanwhile would outdate the choice
        self._session = session
        self._job = LatestJob()
        self._cards: Recalls | None = None

        self.deck = deck_chooser(session.col)
        choose_current_deck(self.deck, session.col)
        self.count = QSpinBox()
        self.count.setRange(1, 9999)
        self.count.setValue(50)
        self.summary = plain_label()
        self.summary.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        confirm = buttons.addButton("Build Deck", QDialogButtonBox.ButtonRole.AcceptRole)
        assert confirm
        self.confirm = confirm
        form = QFormLayout()
        form.addRow("From", self.deck)
        form.addRow("Cards", self.count)
        column = QVBoxLayout(self)
        column.addLayout(form)
        column.addWidget(self.summary, stretch=1)
        column.addWidget(buttons)
        confirm.setDefault(True)

        qconnect(self.deck.currentIndexChanged, self._choose)
        qconnect(self.count.valueChanged, self._describe)
        qconnect(buttons.accepted, self._build)
        qconnect(buttons.rejected, self.reject)
        qconnect(self.finished, self._job.cancel)
        self._choose()

    def _choose(self) -> None:
        session = self._session
        deck = self.deck.currentData()
        cancel = self._job.start()

        def rank(recalls: Recalls) -> None:
            session.learning.worker.submit(
                lambda: weakest_cards(session.col, recalls, deck), self._show, cancel=cancel
            )

        self._show(None)
        session.recalls.update(rank)

    def _show(self, cards: Recalls | None) -> None:
        self._cards = cards
        self._describe()

    def _describe(self) -> None:
        self.confirm.setEnabled(bool(self._cards))
        if self._cards is None:
            self.summary.setText("Working out your recall…")
        elif not self._cards:
            self.summary.setText(
                "There is no card to take here. New, suspended and buried cards are left out, as "
                "are those answered today, in another filtered deck, or in a deck left to Anki."
            )
        else:
            chances = self._cards.chance[: self.count.value()]
            self.summary.setText(
                f"The filtered deck “{FILTERED_DECK}” will hold {counted(len(chances), 'card')}, "
                f"with a chance of recall of {chances.mean():.0%} on average. Your answers there "
                "count as reviews."
            )

    def _build(self) -> None:
        assert self._cards
        mw = self._session.mw
        cards = self._cards[: self.count.value()]
        self.accept()
        CollectionOp(mw, lambda col: build_weakest_deck(col, cards)).success(
            lambda _: mw.moveToState("overview")
        ).run_in_background()
