"""The deck list's one click: plans again with the saved settings, and applies that."""

from __future__ import annotations

from ...learning.profile import Profile
from ...scheduler.model import Model
from ...scheduler.planning.proposal import Proposal
from ..profile.session import Session
from .applying import after_syncing, apply
from .window import TITLE


def mend_plan(session: Session) -> None:
    def propose(profile: Profile, model: Model) -> Proposal:
        progress = session.learning.worker.progress(gently=True)
        planner = profile.planner(session.col, model, progress)
        return planner.proposal(planner.plan(model.settings, progress=progress))

    def move(proposal: Proposal) -> None:
        settings = session.settings
        apply(session, proposal, undo_name=TITLE, settings=settings, shown=settings)

    after_syncing(session, lambda: session.learning.run(propose, move))
