"""Study Extra: a filtered deck for some spare minutes, spent on weak cards or on working ahead."""

from __future__ import annotations

from functools import partial

from aqt.operations import CollectionOp
from aqt.qt import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QRadioButton,
    QSpinBox,
    Qt,
    QVBoxLayout,
    qconnect,
)

from ...collection.extra_deck import fill_extra_deck
from ...collection.searches import Scope
from ...collection.yielding_writes import FILTERED_DECK
from ...learning.extra_study import ExtraCards, ExtraStudy
from ...learning.profile import Profile
from ...learning.recall_cache import Recalls
from ...report.extra_summary import extra_summary
from ...scheduler.errors import InputError
from ...scheduler.model import Model
from ..profile.session import Session
from ..profile.syncing import sync_first
from ..shared.scope_box import ScopeBox
from ..shared.widgets import plain_label
from ..shared.worker import LatestJob

_USUAL_MINUTES = 10
_MOST_MINUTES = 600
_SUMMARY_LINES = 6  # room for the longest, so that the dialog does not jump


def start_study_extra(session: Session) -> None:
    def show() -> None:
        if session.is_current:
            session.show_window(ExtraDialog)

    sync_first(session.mw, then=show)


class ExtraDialog(QDialog):
    def __init__(self, session: Session) -> None:
        super().__init__(session.mw)
        self.setWindowTitle("MemAid Study Extra")
        self.setModal(True)  # an answer given meanwhile would outdate the choice
        self.setMinimumWidth(480)
        self._session = session
        self._reading = LatestJob()
        self._choosing = LatestJob()
        self._study: ExtraStudy | None = None
        self._ranked: ExtraCards | None = None

        self.minutes = QSpinBox()
        self.minutes.setRange(1, _MOST_MINUTES)
        self.minutes.setValue(_USUAL_MINUTES)
        self.scope = ScopeBox(session.col)
        self.scope.set_scope(_deck_on_screen(session))
        self.weakest = QRadioButton("Study my weakest cards")
        self.weakest.setChecked(True)
        self.lighten = QRadioButton("Lighten the coming days")
        self.summary = plain_label()
        self.summary.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.summary.setMinimumHeight(_SUMMARY_LINES * self.fontMetrics().lineSpacing())
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        confirm = buttons.addButton("Build Deck", QDialogButtonBox.ButtonRole.AcceptRole)
        assert confirm
        self.confirm = confirm
        self._lay_out(buttons)
        confirm.setDefault(True)

        qconnect(self.scope.typing, self._wait)
        qconnect(self.scope.changed, self._choose)
        qconnect(self.lighten.toggled, self._choose)
        qconnect(self.minutes.valueChanged, self._describe)
        qconnect(buttons.accepted, self._build)
        qconnect(buttons.rejected, self.reject)
        qconnect(self.finished, self._stop)
        self._wait()
        self._read()

    def _lay_out(self, buttons: QDialogButtonBox) -> None:
        form = QFormLayout()
        form.addRow("Minutes now", self.minutes)
        form.addRow("Cards from", self.scope)
        form.addRow("Use them to", self.weakest)
        form.addRow("", self.lighten)
        column = QVBoxLayout(self)
        column.addLayout(form)
        column.addSpacing(8)
        column.addWidget(self.summary, stretch=1)
        column.addWidget(
            plain_label(
                f"The cards go into the filtered deck “{FILTERED_DECK}”. "
                "Your answers there count as reviews."
            )
        )
        column.addWidget(buttons)

    def _stop(self) -> None:
        self._reading.cancel()
        self._choosing.cancel()
        self._study = None  # now, since the window is collected only later

    def _read(self) -> None:
        session = self._session
        cancel = self._reading.start()
        progress = session.learning.worker.progress(cancel=cancel, gently=True)

        def read(recalls: Recalls, profile: Profile, model: Model) -> ExtraStudy:
            return ExtraStudy.read(session.col, model, recalls, profile.follower.snapshot, progress)

        def keep(study: ExtraStudy) -> None:
            self._study = study
            self._choose()

        session.recalls.update(
            lambda recalls: session.learning.run(partial(read, recalls), keep, cancel=cancel)
        )

    def _wait(self) -> None:
        self._choosing.cancel()
        self._ranked = None
        self.confirm.setEnabled(False)
        self.summary.setText("Choosing cards…")

    def _choose(self) -> None:
        self._wait()
        if study := self._study:  # or else it is being read, and this follows
            rank = study.coming if self.lighten.isChecked() else study.weakest
            job = partial(rank, self._session.col, self.scope.scope())
            worker = self._session.learning.worker
            worker.submit(job, self._show, self._refuse, self._choosing.start())

    def _refuse(self, error: Exception) -> None:
        if isinstance(error, InputError):
            self.summary.setText(str(error))
        else:
            self._session.report_fault(error)

    def _show(self, ranked: ExtraCards) -> None:
        self._ranked = ranked
        self.confirm.setEnabled(bool(ranked))
        self._describe()

    def _describe(self) -> None:
        if self._study and self._ranked is not None:
            minutes = self.minutes.value()
            lightens = self.lighten.isChecked()
            text = extra_summary(self._study, self._ranked, minutes, lightens=lightens)
            self.summary.setText(text)

    def _build(self) -> None:
        assert self._ranked
        mw = self._session.mw
        cards = self._ranked.within(self.minutes.value()).id.tolist()
        self.accept()
        CollectionOp(mw, lambda col: fill_extra_deck(col, cards)).success(
            lambda _: mw.moveToState("overview")
        ).run_in_background()


def _deck_on_screen(session: Session) -> Scope:
    """The whole collection on the deck list, where Anki's current deck is only the last studied."""
    deck = session.col.decks.current()
    is_shown = session.mw.state in ("overview", "review") and not deck["dyn"]
    return Scope(deck=deck["id"]) if is_shown else Scope()
