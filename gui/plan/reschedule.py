"""Reschedule gives cards the days that MemAid would have chosen at their last answers."""

from __future__ import annotations

from collections.abc import Sequence

from aqt.qt import QCheckBox, qconnect

from ...collection.reschedule import Scope
from ...learning.profile import Profile
from ...report.blocks import counted
from ...report.move_preview import preview
from ...report.moves import reschedule_findings
from ...scheduler.errors import Progress
from ...scheduler.intervals.placing import Proposal
from ...scheduler.model import Model
from ..profile.session import Session
from ..shared.widgets import deck_chooser
from .dialog import MoveDialog, Plan, Planner, backlog_period, start_move


def start_reschedule(session: Session, cards: Sequence[int] | None = None) -> None:
    start_move(session, RescheduleDialog, lambda dialog: dialog.choose(cards))


class RescheduleDialog(MoveDialog):
    def __init__(self, session: Session) -> None:
        purpose = "Gives each card the day that MemAid would have chosen at its last answer."
        super().__init__(session, title="Reschedule", verb="Reschedule", purpose=purpose)
        self._selection: Sequence[int] | None = None
        # Only the latest is kept. The period is not part of it.
        self._proposals: dict[tuple[object, ...], Proposal] = {}
        self.scope = deck_chooser(session.col)
        self.elsewhere = QCheckBox("Only cards last answered without MemAid, such as on a phone")
        self.period = backlog_period(self.replan)
        self.form.addRow("Cards", self.scope)
        self.form.addRow("", self.elsewhere)
        self.form.addRow("Spread a backlog over", self.period)
        qconnect(self.scope.activated, self.replan)
        qconnect(self.elsewhere.toggled, self.replan)

    def choose(self, selection: Sequence[int] | None) -> None:
        self._selection = selection
        if selection is not None:
            self.scope.clear()
            self.scope.addItem(counted(len(selection), "selected card"), None)

    def planner(self) -> Planner:
        since = self.session.preferences.get("since") if self.elsewhere.isChecked() else None
        scope = Scope(self.scope.currentData(), self._selection, since)
        period = self.period.value()

        def plan(profile: Profile, model: Model, progress: Progress) -> Plan:
            if (key := (scope.deck, since)) not in self._proposals:
                col = self.session.col
                self._proposals = {key: profile.plan_reschedule(col, model, scope, progress)}
            proposal = self._proposals[key]
            findings = reschedule_findings(proposal, period, model.settings.exams)
            return Plan(proposal, *preview(proposal, period, findings=findings), period)

        return plan
