"""What every move has in common: sync, back up, preview, and only then one undo step."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeVar

from anki.collection import Collection
from aqt.operations import CollectionOp, QueryOp
from aqt.qt import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QProgressBar,
    QSpinBox,
    QVBoxLayout,
    qconnect,
)
from aqt.utils import tooltip

from ...collection.moves import Mover
from ...collection.moving import Outcome, move_cards
from ...learning.profile import Profile
from ...report.blocks import Block, counted, verdict
from ...scheduler.errors import InputError, Progress
from ...scheduler.intervals.placing import Proposal
from ...scheduler.model import Model
from ..profile.session import Session
from ..profile.syncing import sync_first
from ..shared import memory
from ..shared.notices import show_message
from ..shared.widgets import PageView, parent_window, plain_label
from ..shared.worker import LatestJob

Dialog = TypeVar("Dialog", bound="MoveDialog")
_SWITCHED_OFF = "MemAid is switched off. Switch it on in Tools → MemAid → Settings first."


class Plan(NamedTuple):
    proposal: Proposal
    moving: int
    blocks: list[Block]
    period: int = 1  # over which the proposal's backlog is spread
    changes: Mapping[str, object] | None = None  # to the settings, as in the config file


Planner = Callable[[Profile, Model, Progress], Plan]
"""Runs on the worker's thread."""


def start_move(
    session: Session,
    kind: Callable[[Session], Dialog],
    then: Callable[[Dialog], object] | None = None,
    *,
    even_if_off: bool = False,
) -> None:
    mw = session.mw

    def may_move() -> bool:
        if fault := session.stored_settings.fault():
            show_message(mw, str(fault))
        elif session.settings.enabled or even_if_off:
            return True
        else:
            show_message(mw, _SWITCHED_OFF)
        return False

    def back_up(col: Collection) -> None:
        # Only the copy is waited for. It is compressed while the preview is worked out.
        col.create_backup(backup_folder=mw.pm.backupFolder(), force=True, wait_for_completion=False)

    def show(_result: None) -> None:
        dialog = session.show_window(kind)
        if then:
            then(dialog)
        dialog.replan()

    def after_sync() -> None:
        if session.is_current and may_move():  # the sync may have changed the settings
            backup = QueryOp(parent=mw, op=back_up, success=show)
            backup.failure(
                lambda error: show_message(mw, f"No card was moved: the backup failed. {error}")
            )
            backup.with_progress("Backing up…").run_in_background()

    if may_move():
        sync_first(mw, then=after_sync)


class MoveDialog(QDialog):
    """A subclass adds its controls to `form`, and connects them to `replan`."""

    def __init__(self, session: Session, *, title: str, verb: str, purpose: str) -> None:
        super().__init__(parent_window(session.mw))
        self.session = session
        self._title = f"MemAid {title}"
        self.opened_with = session.settings
        self.setWindowTitle(self._title)
        self.setModal(True)  # an answer given meanwhile would outdate the preview
        self.resize(720, 700)
        self._plan: Plan | None = None
        self._job = LatestJob()
        self.form = QFormLayout()
        self._bar = QProgressBar()
        self.web = PageView(self)
        self._bar.setTextVisible(False)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        confirm = self.buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
        assert confirm
        self.confirm = confirm
        column = QVBoxLayout(self)
        column.addWidget(plain_label(purpose))
        column.addLayout(self.form)
        column.addWidget(self._bar)
        column.addWidget(self.web, stretch=1)
        column.addWidget(self.buttons)
        qconnect(self.buttons.accepted, self._apply)
        qconnect(self.buttons.rejected, self.reject)
        qconnect(self.finished, self._job.cancel)

    def planner(self) -> Planner:
        """For what the controls say now."""
        raise NotImplementedError

    def mover(self, profile: Profile, model: Model, deck: int | None, progress: Progress) -> Mover:
        history = profile.history()
        snapshot = profile.follower.snapshot
        return Mover.read(self.session.col, model, history, snapshot, deck=deck, progress=progress)

    def replan(self, *_changed: object) -> None:
        learning = self.session.learning
        cancel = self._job.start()
        planner = self.planner()
        self.confirm.setEnabled(False)
        self._bar.setValue(0)
        self._bar.show()
        progress = learning.worker.progress(
            lambda share: self._bar.setValue(round(100 * share)), cancel
        )
        learning.run(
            lambda profile, model: planner(profile, model, progress),
            self._show,
            self._refuse,
            cancel=cancel,
        )

    def _show(self, plan: Plan) -> None:
        self._plan = plan
        self._bar.hide()
        self.web.show_blocks("", plan.blocks)
        self.confirm.setEnabled(plan.moving > 0 or plan.changes is not None)

    def _refuse(self, error: Exception) -> None:
        self._bar.hide()
        if isinstance(error, InputError):
            self.web.show_blocks("", [verdict(str(error))])
        else:
            self.web.show_blocks("", [verdict("The preview could not be worked out.")])
            self.session.report_fault(error)

    def _apply(self) -> None:
        session = self.session
        mw = self.session.mw
        plan = self._plan
        title = self._title
        assert plan
        shown = self.opened_with
        progress = session.learning.worker.progress(
            lambda share: mw.progress.update("Moving cards…", round(100 * share), max=100)
        )

        def apply(col: Collection) -> Outcome:
            col.await_backup_completion()  # raises if it failed, before any card moves
            return move_cards(col, plan.proposal, plan.period, undo_name=title, progress=progress)

        def done(outcome: Outcome) -> None:
            if plan.changes:
                session.save(shown.overridden(plan.changes), shown=shown)
                mw.reset()
            memory.collect_soon(mw)
            undo = " Edit → Undo takes the dates back." if outcome.moved else ""
            tooltip(f"Moved {counted(outcome.moved, 'card')}.{undo}", parent=mw)

        self.accept()
        CollectionOp(mw, apply).success(done).run_in_background()


def whole_number(
    value: int, largest: int, changed: Callable[..., object], suffix: str = ""
) -> QSpinBox:
    box = QSpinBox()
    box.setRange(1, largest)
    box.setValue(value)
    box.setSuffix(suffix)
    qconnect(box.valueChanged, changed)
    return box


def backlog_period(changed: Callable[..., object]) -> QSpinBox:
    return whole_number(14, 365, changed, " days")
