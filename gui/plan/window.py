"""The Plan window: the one place for a person's time."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from anki.cards import CardId
from anki.collection import Collection, OpChanges
from anki.decks import DeckId
from aqt.operations import CollectionOp
from aqt.qt import (
    QDialog,
    QDialogButtonBox,
    QFrame,
    QHBoxLayout,
    QKeyEvent,
    QScrollArea,
    Qt,
    QVBoxLayout,
    qconnect,
)
from aqt.utils import restoreGeom, saveGeom

from ...collection.deck_limits import set_limits
from ...collection.new_card_order import reposition
from ...collection.review_log import study_day
from ...collection.searches import Scope
from ...learning.planner import Planner
from ...learning.profile import Profile
from ...phones.status import AnswersElsewhere, answers_elsewhere
from ...report import mends
from ...report.blocks import Block, note, warning
from ...report.mends import Obstacle
from ...report.plan import Preview, answer, details
from ...report.plan_warnings import obstacles, offers, too_few_minutes
from ...report.retention_choice import USE_RETENTION, change_advised, retention_choice
from ...scheduler.errors import InputError, Progress
from ...scheduler.model import Model
from ...scheduler.planning.plan import as_things_stand, minutes_needed, plan
from ...scheduler.planning.retention_choice import RetentionChoice
from ..profile.retention import use_retention
from ..profile.session import Session
from ..shared.widgets import parent_window
from .applying import after_syncing, apply
from .controls import PlanControls
from .preview_pane import PreviewPane

TITLE = "MemAid Plan"
_CONTROLS_WIDTH = 360
_COMPARING = note("Comparing desired retentions for your minutes…")
_LOOKING = Obstacle("Working out the minutes that it would take…")


class _Reading(NamedTuple):
    planner: Planner
    changed_at: int  # the collection's stamp
    elsewhere: AnswersElsewhere


class _Shown(NamedTuple):
    preview: Preview
    answer: list[Block]
    obstacles: list[Obstacle]
    details: list[Block]
    offers: list[Obstacle]
    advice: list[Block]  # of another retention
    choice: list[Block]  # the retentions side by side


def open_plan(session: Session, then: Callable[[PlanWindow], object] | None = None) -> None:
    def show() -> None:
        window = session.show_window(PlanWindow)
        if then:
            then(window)

    after_syncing(session, show)


class PlanWindow(QDialog):
    def __init__(self, session: Session) -> None:
        super().__init__(parent_window(session.mw))
        self.setWindowTitle(TITLE)
        self.setModal(True)  # an answer given meanwhile would outdate the preview
        self._session = session
        self._reading: _Reading | None = None  # only the worker's thread uses it
        self.shown: _Shown | None = None  # None while it is out of date
        self.controls = PlanControls(session)
        self._pane = PreviewPane(self, session)
        self.web = self._pane.web
        self.web.set_bridge_command(self._on_command, self)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        confirm = buttons.addButton("Apply", QDialogButtonBox.ButtonRole.AcceptRole)
        assert confirm
        self.confirm = confirm
        scrolling = QScrollArea()
        scrolling.setWidget(self.controls)
        scrolling.setWidgetResizable(True)
        scrolling.setFrameShape(QFrame.Shape.NoFrame)
        scrolling.setFixedWidth(max(_CONTROLS_WIDTH, 50 * self.fontMetrics().averageCharWidth()))
        row = QHBoxLayout()
        row.addWidget(scrolling)
        row.addWidget(self._pane, stretch=1)
        column = QVBoxLayout(self)
        column.addLayout(row, stretch=1)
        column.addWidget(buttons)
        restoreGeom(self, TITLE, default_size=(1040, 700))
        if session.mw.state == "overview":
            self.show_deck(session.col.decks.get_current_id())
        qconnect(self.controls.changed, self._replan)
        for box in (self.controls.scope, self.controls.exams.cards):
            qconnect(box.typing, self._outdate)
        qconnect(buttons.accepted, self._apply)
        qconnect(buttons.rejected, self.reject)
        qconnect(self.finished, self._let_go)
        self.controls.minutes.setFocus()
        self.controls.minutes.selectAll()
        self._replan()

    def show_deck(self, deck: int) -> None:
        """Its exam is selected, and a new exam or Reschedule starts out with it."""
        if not self._session.col.decks.is_filtered(DeckId(deck)):
            self.controls.exams.usual_scope = Scope(deck)
            self.controls.exams.select_exam_of(Scope(deck))
            self.controls.scope.set_scope(Scope(deck))

    def add_exam(self, scope: Scope) -> None:
        exams = self.controls.exams
        if not exams.select_exam_of(scope):
            exams.usual_scope = scope
            exams.add.click()
        exams.usual_scope = Scope()

    def reschedule(self, scope: Scope) -> None:
        self.controls.scope.set_scope(scope)
        self.controls.reschedule.setChecked(True)

    def keyPressEvent(self, event: QKeyEvent | None) -> None:  # noqa: N802
        """Enter ends the typing of a number or a name, and must not move cards unseen."""
        if event and event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)

    def _let_go(self) -> None:
        saveGeom(self, TITLE)
        self._reading = None
        self.shown = None

    def _outdate(self) -> None:
        self._pane.cancel()
        self.shown = None
        self.confirm.setEnabled(False)

    def _replan(self) -> None:
        self._outdate()
        try:
            settings = self.controls.settings()
        except InputError as error:
            self._pane.refuse(InputError(str(error).removeprefix("days_off: ")))
            return
        rescheduling = self.controls.rescheduling()

        def preview(profile: Profile, model: Model, progress: Progress) -> _Shown:
            planner, _, elsewhere = self._read(profile, model, progress)
            if problems := planner.exam_problems(settings):
                raise InputError(problems[0])
            wishes = planner.wishes(settings, rescheduling)
            made = plan(planner.situation, wishes, progress)
            it = Preview(
                planner, wishes, made, as_things_stand(planner.situation, wishes, progress)
            )
            in_the_way = obstacles(
                it,
                has_other_device=elsewhere.without > 0,
                mostly_elsewhere=elsewhere.are_most,
                progress=progress,
            )
            offered = offers(it, mostly_elsewhere=elsewhere.are_most, progress=progress)
            return _Shown(it, answer(it), in_the_way, details(it), offered, [], [])

        self._pane.work_out(preview, self._show)

    def _replan_if_open(self) -> None:
        if self.isVisible():
            self._replan()

    def _read(self, profile: Profile, model: Model, progress: Progress) -> _Reading:
        session = self._session
        reading = self._reading
        changed_at = session.col.mod
        if reading and (reading.changed_at, reading.planner.situation.today) == (
            changed_at,
            model.today(),
        ):
            return reading
        since = session.preferences.get("since")
        elsewhere = answers_elsewhere(session.col, profile.follower.samples, since=since)
        planner = profile.planner(session.col, model, progress)
        reading = self._reading = _Reading(planner, changed_at, elsewhere)
        return reading

    def _show(self, shown: _Shown) -> None:
        preview = shown.preview
        is_changed = preview.wishes.settings != self.controls.shown
        self.confirm.setEnabled(is_changed or len(preview.proposal.moving) > 0)
        if preview.wishes.settings.minutes_per_day is not None:
            shown = shown._replace(choice=[_COMPARING])
        if preview.plan.fits:
            self._compare_retentions(shown)
            return

        def add(needed: int | None) -> None:
            obstacles = [too_few_minutes(needed), *shown.obstacles]
            self._compare_retentions(shown._replace(obstacles=obstacles))

        self._draw(shown._replace(obstacles=[_LOOKING, *shown.obstacles]))
        self._pane.work_out(
            lambda _profile, _model, progress: minutes_needed(
                preview.situation, preview.wishes, progress
            ),
            add,
        )

    def _compare_retentions(self, shown: _Shown) -> None:
        self._draw(shown)
        preview = shown.preview
        if (allowed := preview.wishes.settings.minutes_per_day) is None:
            self._get_ready_to_reschedule(preview)
            return

        def compare(_profile: Profile, _model: Model, progress: Progress) -> _Shown:
            situation = preview.situation
            choice = RetentionChoice.of(situation, preview.wishes, progress)
            return shown._replace(
                advice=change_advised(situation, choice, allowed),
                choice=retention_choice(situation, choice, allowed),
            )

        def add(compared: _Shown) -> None:
            self._draw(compared)
            self._get_ready_to_reschedule(preview)

        self._pane.work_out(compare, add)

    def _get_ready_to_reschedule(self, preview: Preview) -> None:
        """While the person reads, so that the tick is quick."""
        situation = preview.situation
        self._pane.work_out(
            lambda _profile, _model, progress: situation.replays.days_for(
                situation.is_movable, preview.days_off, progress
            ),
            lambda _: None,
            quietly=True,
        )

    def _draw(self, shown: _Shown) -> None:
        self.shown = shown
        buttons = [
            warning(it.text, it.button, f"mend:{number}")
            for number, it in enumerate(shown.obstacles + shown.offers)
        ]
        count = len(shown.obstacles)
        top = [*shown.answer, *buttons[:count], *shown.advice]
        self.web.show_blocks("", [*top, *shown.details, *shown.choice, *buttons[count:]])

    def _on_command(self, command: str) -> None:
        verb, _, subject = command.partition(":")
        if verb == "close":
            self.reject()
        elif not (shown := self.shown):
            return
        elif verb == "mend" and int(subject) < len(listed := shown.obstacles + shown.offers):
            self._mend(listed[int(subject)].mend)
        elif verb == USE_RETENTION:
            self._outdate()
            use_retention(self._session, self, float(subject), self._replan_if_open)

    def _mend(self, mend: mends.Mend | None) -> None:
        match mend:
            case mends.UseMinutes(minutes):
                self.controls.minutes.setValue(minutes)
            case mends.TickReschedule(scope):
                self.reschedule(scope)
            case mends.ScheduleOnPhones():
                self.controls.switch_on(phones=True)
            case mends.Unsuspend(cards):
                self._change(lambda col: col.sched.unsuspend_cards(list(map(CardId, cards))))
            case mends.SetLimits(key, limits):
                self._change(partial(set_limits, key=key, limits=limits))
            case mends.PutFirst(positions):
                self._change(partial(reposition, positions=positions))
            case mends.SkipSteps():
                self.controls.switch_on(skip_steps=True)
            case mends.EmptyFilteredDecks(decks):
                self._change(partial(_empty, decks=decks))

    def _change(self, operation: Callable[[Collection], OpChanges]) -> None:
        """At once, and as an undo step of its own."""
        self._outdate()
        mw = self._session.mw

        def done(_changes: OpChanges) -> None:
            # After Anki's hook for the operation, which tells MemAid of the change.
            mw.progress.single_shot(0, self._replan_if_open, False)

        CollectionOp(self, operation).success(done).run_in_background()

    def _apply(self) -> None:
        if not self.shown:
            return
        preview = self.shown.preview
        if preview.situation.today != study_day(self._session.col):  # it was left open overnight
            self._replan()
            return
        self.accept()
        apply(
            self._session,
            preview.proposal,
            undo_name=TITLE,
            settings=preview.wishes.settings,
            shown=self.controls.shown,
        )


def _empty(col: Collection, decks: list[int]) -> OpChanges:
    step = col.add_custom_undo_entry("Empty Filtered Decks")
    for deck in decks:
        col.sched.empty_filtered_deck(DeckId(deck))
        col.merge_undo_entries(step)  # Anki keeps only 30 steps
    return col.merge_undo_entries(step)
