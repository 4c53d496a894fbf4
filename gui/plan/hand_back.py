"""The way back: cards get Anki's dates, and Anki schedules them from then on."""

from __future__ import annotations

from dataclasses import replace

from aqt.qt import qconnect

from ...collection.memaids_dates import Trial
from ...collection.moves import Mover
from ...learning.profile import Profile
from ...report.blocks import note
from ...report.move_preview import preview
from ...report.moves import hand_back_findings
from ...scheduler.errors import InputError, Progress
from ...scheduler.history.reading import read_history
from ...scheduler.model import Model
from ..profile.session import Session
from ..shared.widgets import choose_current_deck, deck_chooser
from .dialog import MoveDialog, Plan, Planner, backlog_period

_FOR_ALL = (
    "MemAid is then switched off. To return, tick “Schedule reviews with MemAid” in its Settings."
)
_FOR_A_DECK = "The deck is then left to Anki. To return, untick it in Settings → Decks and history."


class HandBackDialog(MoveDialog):
    def __init__(self, session: Session) -> None:
        purpose = "Replaces the dates that MemAid set with Anki's, and leaves the cards to Anki."
        super().__init__(session, title="Hand Back", verb="Hand Back", purpose=purpose)
        self.deck = deck_chooser(session.col)
        if session.mw.state == "overview":
            choose_current_deck(self.deck, session.col)
        self.period = backlog_period(self.replan)
        self.form.addRow("Cards", self.deck)
        self.form.addRow("Spread a backlog over", self.period)
        qconnect(self.deck.activated, self.replan)

    def planner(self) -> Planner:
        deck = self.deck.currentData()
        period = self.period.value()
        since = self.session.preferences.get("since")

        def plan(profile: Profile, model: Model, progress: Progress) -> Plan:
            mover = self._mover_of_all(profile, model, deck, progress)
            if not mover.in_scope.any():
                raise InputError("There are no cards here to hand back.")
            proposal = mover.hand_back(Trial(since, list(profile.records)), progress)
            findings = hand_back_findings(mover, proposal, period)
            changes: dict[str, object]
            if deck is None:
                changes = {"enabled": False}
                findings.append(note(_FOR_ALL))
            else:
                changes = {"excluded_decks": [*self.opened_with.excluded_decks, deck]}
                findings.append(note(_FOR_A_DECK))
            return Plan(proposal, *preview(proposal, period, findings=findings), period, changes)

        return plan

    def _mover_of_all(
        self, profile: Profile, model: Model, deck: int | None, progress: Progress
    ) -> Mover:
        """Cards and answers that MemAid now leaves out may still have had their dates from it."""
        settings = replace(model.settings, excluded_decks=(), ignore_history_before=None)
        snapshot = profile.follower.snapshot
        is_whole = settings == model.settings
        history = profile.history() if is_whole else read_history(snapshot, settings)
        model = replace(model, settings=replace(settings, enabled=True))
        return Mover.read(self.session.col, model, history, snapshot, deck=deck, progress=progress)
