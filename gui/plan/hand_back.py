"""The way back: cards get Anki's dates, and Anki schedules them from then on."""

from __future__ import annotations

from aqt.qt import QDialog, QDialogButtonBox, QFormLayout, QSpinBox, QVBoxLayout, qconnect

from ...collection.hand_back import HandBack, hand_back, whole_history_settings
from ...collection.memaids_dates import Trial
from ...learning.profile import Profile
from ...report.hand_back import hand_back_preview
from ...scheduler.errors import Progress
from ...scheduler.history.reading import read_history
from ...scheduler.model import Model
from ..profile.session import Session
from ..shared.widgets import choose_current_deck, deck_chooser, parent_window, plain_label
from .applying import after_syncing, apply
from .preview_pane import PreviewPane

_TITLE = "MemAid Hand Back"
_PURPOSE = "Replaces the dates that MemAid set with Anki's, and leaves the cards to Anki."
_FOR_ALL = (
    "MemAid is then switched off. To return, tick “Schedule reviews with MemAid” in its Settings."
)
_FOR_A_DECK = "The deck is then left to Anki. To return, untick it in Settings → Decks and history."


def start_hand_back(session: Session) -> None:
    after_syncing(session, lambda: session.show_window(HandBackDialog), even_if_off=True)


class HandBackDialog(QDialog):
    def __init__(self, session: Session) -> None:
        super().__init__(parent_window(session.mw))
        self.setWindowTitle(_TITLE)
        self.setModal(True)  # an answer given meanwhile would outdate the preview
        self.resize(720, 700)
        self._session = session
        self._opened_with = session.settings
        self._way: HandBack | None = None
        self.deck = deck_chooser(session.col)
        if session.mw.state == "overview":
            choose_current_deck(self.deck, session.col)
        self.period = QSpinBox()
        self.period.setRange(1, 365)
        self.period.setValue(14)
        self.period.setSuffix(" days")
        self._pane = PreviewPane(self, session)
        self.web = self._pane.web
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        confirm = buttons.addButton("Hand Back", QDialogButtonBox.ButtonRole.AcceptRole)
        assert confirm
        self.confirm = confirm
        form = QFormLayout()
        form.addRow("Cards", self.deck)
        form.addRow("Spread a backlog over", self.period)
        column = QVBoxLayout(self)
        column.addWidget(plain_label(_PURPOSE))
        column.addLayout(form)
        column.addWidget(self._pane, stretch=1)
        column.addWidget(buttons)
        qconnect(self.deck.activated, self._preview)
        qconnect(self.period.valueChanged, self._preview)
        qconnect(buttons.accepted, self._apply)
        qconnect(buttons.rejected, self.reject)
        self._preview()

    def _preview(self, *_changed: object) -> None:
        session = self._session
        deck = self.deck.currentData()
        period = self.period.value()
        since = session.preferences.get("since")

        def propose(profile: Profile, model: Model, progress: Progress) -> HandBack:
            settings = whole_history_settings(model.settings)
            snapshot = profile.follower.snapshot
            is_whole = settings == model.settings
            return hand_back(
                session.col,
                settings,
                profile.history() if is_whole else read_history(snapshot, settings),
                snapshot,
                today=model.today(),
                deck=deck,
                trial=Trial(since, list(profile.records)),
                period=period,
                progress=progress,
            )

        def show(way: HandBack) -> None:
            self._way = way
            afterwards = _FOR_ALL if deck is None else _FOR_A_DECK
            self.web.show_blocks("", hand_back_preview(way, afterwards=afterwards))
            self.confirm.setEnabled(True)

        self.confirm.setEnabled(False)
        self._pane.work_out(propose, show)

    def _apply(self) -> None:
        assert self._way
        shown = self._opened_with
        changes: dict[str, object] = {"enabled": False}
        if (deck := self.deck.currentData()) is not None:
            changes = {"excluded_decks": [*shown.excluded_decks, deck]}
        settings = shown.overridden(changes)
        proposal = self._way.proposal
        self._way = None
        self.accept()
        apply(self._session, proposal, undo_name=_TITLE, settings=settings, shown=shown)
