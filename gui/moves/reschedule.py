"""Reschedule: sync, back up, preview, and only then move cards."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from functools import partial

from anki.collection import Collection
from aqt.operations import CollectionOp, QueryOp
from aqt.qt import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QProgressBar,
    QSpinBox,
    QVBoxLayout,
    qconnect,
)
from aqt.utils import tooltip

from ...collection.moving import Outcome, move_cards
from ...collection.reschedule import Scope, plan_reschedule
from ...learning.profile import Profile
from ...report.blocks import Block, counted
from ...report.reschedule import preview
from ...scheduler.intervals.placing import Proposal
from ...scheduler.model import Model
from ..notices import show_message
from ..session import Session
from ..syncing import sync_first
from ..widgets import PageView, deck_chooser
from ..worker import LatestJob


def start_reschedule(session: Session, cards: Sequence[int] | None = None) -> None:
    mw = session.mw
    if not session.settings.enabled:
        show_message(mw, "MemAid is switched off. Switch it on in Tools → MemAid → Settings first.")
        return

    def back_up(col: Collection) -> None:
        # Only the copy is waited for. It is compressed while the preview is worked out.
        col.create_backup(backup_folder=mw.pm.backupFolder(), force=True, wait_for_completion=False)

    def after_sync() -> None:
        if not session.is_current:
            return
        backup = QueryOp(
            parent=mw,
            op=back_up,
            success=lambda _: session.show_window(RescheduleDialog).choose(cards),
        )
        backup.failure(lambda error: _refuse(session, error)).with_progress(
            "Backing up…"
        ).run_in_background()

    sync_first(mw, then=after_sync)


def _refuse(session: Session, error: Exception) -> None:
    show_message(session.mw, f"Nothing was rescheduled: the backup failed. {error}")


class RescheduleDialog(QDialog):
    def __init__(self, session: Session) -> None:
        super().__init__(session.mw.app.activeWindow() or session.mw)
        self.setWindowTitle("MemAid Reschedule")
        self.setModal(True)  # an answer given meanwhile would outdate the preview
        self.resize(720, 640)
        self._session = session
        self._selection: Sequence[int] | None = None
        self._proposal: Proposal | None = None
        self._job = LatestJob()

        self.scope = deck_chooser(session.col)
        self.elsewhere = QCheckBox("Only cards last answered without MemAid, such as on a phone")
        self.period = QSpinBox()
        self.period.setRange(1, 365)
        self.period.setValue(14)
        self.period.setSuffix(" days")
        form = QFormLayout()
        form.addRow("Cards", self.scope)
        form.addRow("", self.elsewhere)
        form.addRow("Spread a backlog over", self.period)
        self._bar, self.web = QProgressBar(), PageView(self)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        confirm = buttons.addButton("Reschedule", QDialogButtonBox.ButtonRole.AcceptRole)
        assert confirm
        self.confirm = confirm
        column = QVBoxLayout(self)
        column.addLayout(form)
        column.addWidget(self._bar)
        column.addWidget(self.web, stretch=1)
        column.addWidget(buttons)

        qconnect(self.scope.activated, self._propose)
        qconnect(self.elsewhere.toggled, self._propose)
        qconnect(self.period.valueChanged, self._preview)
        qconnect(buttons.accepted, self._apply)
        qconnect(buttons.rejected, self.reject)
        qconnect(self.finished, self._job.cancel)

    def choose(self, selection: Sequence[int] | None) -> None:
        self._selection = selection
        if selection is not None:
            self.scope.clear()
            self.scope.addItem(counted(len(selection), "selected card"), None)
        self._propose()

    def _start_job(self) -> threading.Event:
        self.confirm.setEnabled(False)
        return self._job.start()

    def _propose(self) -> None:
        session, cancel = self._session, self._start_job()
        since = session.record.get("since") if self.elsewhere.isChecked() else None
        scope = Scope(self.scope.currentData(), self._selection, since)
        self._proposal = None
        self._bar.setValue(0)
        self._bar.show()
        progress = session.learning.worker.progress(
            lambda share: self._bar.setValue(round(100 * share)), cancel
        )

        def plan(profile: Profile, model: Model) -> Proposal:
            history, snapshot = profile.history(), profile.follower.snapshot
            return plan_reschedule(
                session.col, model, history, snapshot, scope=scope, progress=progress
            )

        def proposed(proposal: Proposal) -> None:
            self._proposal = proposal
            self._preview()

        session.learning.run(plan, proposed, cancel=cancel)

    def _preview(self) -> None:
        def show(result: tuple[int, list[Block]]) -> None:
            moving, blocks = result
            self._bar.hide()
            self.web.show_blocks("", blocks)
            self.confirm.setEnabled(moving > 0)

        if self._proposal:
            job = partial(preview, self._proposal, self.period.value())
            self._session.learning.worker.submit(job, show, cancel=self._start_job())

    def _apply(self) -> None:
        mw, proposal, period = self._session.mw, self._proposal, self.period.value()
        assert proposal
        progress = self._session.learning.worker.progress(
            lambda share: mw.progress.update("Rescheduling…", round(100 * share), max=100)
        )

        def apply(col: Collection) -> Outcome:
            col.await_backup_completion()  # raises if it failed, before any card moves
            return move_cards(col, proposal, period, progress=progress)

        def done(outcome: Outcome) -> None:
            tooltip(
                f"Rescheduled {counted(outcome.moved, 'card')}. Edit → Undo takes it back.",
                parent=mw,
            )

        self.accept()
        CollectionOp(mw, apply).success(done).run_in_background()
