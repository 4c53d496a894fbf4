"""Syncing before a Reschedule, and the optional Reschedule after a sync."""

from __future__ import annotations

from collections.abc import Callable

from anki.sync import SyncOutput
from aqt.operations import CollectionOp, QueryOp
from aqt.utils import tooltip

from ..collection.reschedule import Outcome, Scope, apply_reschedule, plan_reschedule
from ..collection.sql import database
from ..report.blocks import counted
from ..scheduler.reschedule import Proposal
from .notices import show_message
from .session import Session


def sync_first(session: Session, then: Callable[[], None]) -> None:
    """The later write to a card wins whole, so moving cards before a sync could erase answers
    given elsewhere. Anki's Sync button does not say whether it succeeded; this call does."""
    mw = session.mw
    if not (auth := mw.pm.sync_auth()):
        then()
        return

    def stop(reason: object) -> None:
        show_message(mw, f"Nothing was rescheduled, because MemAid must sync first. {reason}")

    def synced(result: SyncOutput) -> None:
        if result.new_endpoint:
            mw.pm.set_current_sync_url(result.new_endpoint)
        session.guard_settings()
        mw.reset()
        if result.required == result.NO_CHANGES:
            then()
        else:
            stop("Anki needs a full sync: press Sync, then try again.")

    sync = QueryOp(
        parent=mw, op=lambda col: col.sync_collection(auth, sync_media=False), success=synced
    )
    sync.failure(stop).with_progress("Syncing…").run_in_background()


class SyncWatcher:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._stamps: list[int] | None = None

    def before(self) -> None:
        self._stamps = self._read_stamps()

    def after(self) -> None:
        """Anki calls this after a failed or cancelled sync too."""
        session, before, (last_sync, schema) = self._session, self._stamps, self._read_stamps()
        # The time of the last sync moves only when changes were exchanged. A full upload moves
        # it before it can fail, but a full sync changes the schema's time as well.
        succeeded = before is not None and last_sync != before[0] and schema == before[1]
        self._stamps = None
        session.guard_settings()
        session.refresh()
        settings = session.settings
        if succeeded and settings.enabled and settings.reschedule_after_sync:
            scope = Scope(answered_elsewhere_since=session.identity["since"], not_yet_due=True)
            progress = session.worker.progress(gently=True)
            session.with_learner(
                lambda learner: plan_reschedule(session.col, learner, settings, scope, progress),
                self._correct,
                thorough=False,  # planning follows the log itself
            )

    def _correct(self, proposal: Proposal) -> None:
        def done(outcome: Outcome) -> None:
            tooltip(f"MemAid rescheduled {counted(outcome.moved, 'card')} answered elsewhere.")

        if len(proposal.moves(period=1)):
            correct = CollectionOp(
                self._session.mw, lambda col: apply_reschedule(col, proposal, period=1)
            )
            correct.success(done).run_in_background()

    def _read_stamps(self) -> list[int]:
        return list(database(self._session.col).all("select ls, scm from col")[0])
