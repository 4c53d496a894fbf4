"""The way back: a deck gets Anki's dates, and Anki schedules it from then on."""

from __future__ import annotations

from dataclasses import replace

from ...collection.moves import Mover
from ...learning.profile import Profile
from ...report.blocks import note
from ...report.move_preview import preview
from ...scheduler.errors import Progress
from ...scheduler.history.reading import read_history
from ...scheduler.model import Model
from ..session import Session
from .dialog import MoveDialog, Plan, Planner, one_deck_chooser


class HandBackDialog(MoveDialog):
    def __init__(self, session: Session) -> None:
        purpose = (
            "Gives a deck's cards the dates that Anki's own scheduler would, and leaves the deck "
            "to Anki."
        )
        super().__init__(session, title="Hand Back", verb="Hand Back", purpose=purpose)
        self.deck = one_deck_chooser(session, self.replan)
        self.form.addRow("Deck", self.deck)

    def planner(self) -> Planner:
        deck, since = self.deck.currentData(), self.session.record.get("since")

        def plan(profile: Profile, model: Model, progress: Progress) -> Plan:
            # A deck that is already left to Anki may still have MemAid's dates.
            everywhere = replace(model.settings, excluded_decks=())
            history = (
                read_history(profile.follower.snapshot, everywhere)
                if model.settings.excluded_decks
                else profile.history()
            )
            mover = Mover.read(
                self.session.col,
                replace(model, settings=everywhere),
                history,
                profile.follower.snapshot,
                deck=deck,
                progress=progress,
            )
            proposal = mover.hand_back(since=since, progress=progress)
            left = tuple(sorted({*model.settings.excluded_decks, deck}))
            way_in = note(
                "To return, untick the deck in Settings → Decks and history, and Reschedule it."
            )
            return Plan(
                proposal,
                *preview(proposal, findings=[way_in]),
                settings=replace(model.settings, excluded_decks=left),
            )

        return plan
