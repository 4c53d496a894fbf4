"""Postpone and Advance."""

from __future__ import annotations

from aqt.qt import QComboBox, QHBoxLayout, qconnect

from ...learning.profile import Profile
from ...report.move_preview import preview
from ...report.moves import advance_findings, postpone_findings
from ...scheduler.errors import Progress
from ...scheduler.model import Model
from ...scheduler.simulation.backlog import DailyWork
from ..profile.session import Session
from ..shared.widgets import choose_current_deck, deck_chooser
from .dialog import MoveDialog, Plan, Planner, whole_number


class PostponeDialog(MoveDialog):
    def __init__(self, session: Session) -> None:
        purpose = (
            "Keeps the cards that gain most from being seen now, and moves the rest to later days."
        )
        super().__init__(session, title="Postpone", verb="Postpone", purpose=purpose)
        self.scope = deck_chooser(session.col)
        self.unit = QComboBox()
        if session.mw.state == "overview":
            choose_current_deck(self.scope, session.col)
        self.amount = whole_number(100, 9999, self.replan)
        self.unit.addItems(["reviews a day", "minutes a day"])
        row = QHBoxLayout()
        row.addWidget(self.amount)
        row.addWidget(self.unit, stretch=1)
        self.form.addRow("Cards", self.scope)
        self.form.addRow("I can manage", row)
        qconnect(self.scope.activated, self.replan)
        qconnect(self.unit.currentIndexChanged, self.replan)

    def planner(self) -> Planner:
        deck = self.scope.currentData()
        daily_work = DailyWork(self.amount.value(), self.unit.currentIndex() == 1)

        def plan(profile: Profile, model: Model, progress: Progress) -> Plan:
            mover = self.mover(profile, model, deck, progress)
            proposal, way = mover.postpone(daily_work, progress)
            return Plan(
                proposal,
                *preview(
                    proposal, findings=postpone_findings(mover, way, deck), days=len(way.repeats)
                ),
            )

        return plan


class AdvanceDialog(MoveDialog):
    def __init__(self, session: Session) -> None:
        purpose = "Makes due today the cards that lose least by an early review."
        super().__init__(session, title="Advance", verb="Advance", purpose=purpose)
        self.scope = deck_chooser(session.col)
        self.count = whole_number(50, 9999, self.replan, " cards")
        self.form.addRow("Cards", self.scope)
        self.form.addRow("Bring forward", self.count)
        qconnect(self.scope.activated, self.replan)

    def planner(self) -> Planner:
        deck = self.scope.currentData()
        count = self.count.value()

        def plan(profile: Profile, model: Model, progress: Progress) -> Plan:
            proposal = self.mover(profile, model, deck, progress).advance(count)
            return Plan(proposal, *preview(proposal, findings=advance_findings(proposal)))

        return plan
