"""Syncing before MemAid writes cards, and what it does after any sync."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from aqt import gui_hooks
from aqt.main import AnkiQt
from aqt.operations import CollectionOp
from aqt.sync import sync_collection
from aqt.utils import tooltip

from ...collection.moving import Outcome, move_cards
from ...collection.sql import database
from ...learning.changes import Change
from ...learning.profile import Profile
from ...report.blocks import counted
from ...scheduler.model import Model
from ...scheduler.planning.proposal import Proposal
from .session import Session

_CLOSING_WAIT = 10  # seconds; what is not ready by then is done at the next start


def sync_first(mw: AnkiQt, then: Callable[[], None]) -> None:
    """So that answers from elsewhere count. MemAid's writes lose to any other device's edit, so
    it is safe to go on after a sync that failed or was cancelled."""
    if mw.pm.sync_auth() and not mw.restoring_backup:
        _sync(mw, then)
    else:
        then()


def _sync(mw: AnkiQt, then: Callable[[], None]) -> None:
    """As Anki's Sync button, which itself does nothing for as long as the media is syncing."""

    def finish() -> None:
        gui_hooks.sync_did_finish()
        mw.reset()
        mw.toolbar.redraw()
        mw.flags.require_refresh()
        mw.progress.single_shot(0, then, False)  # it waits for a sync that follows this one

    gui_hooks.sync_will_start()
    sync_collection(mw, on_done=finish)


def _send_config(session: Session) -> None:
    """One more sync, or other devices would not get what was put back until the next."""

    def sent() -> None:
        session.is_sending_config = False

    def send() -> None:
        # As Anki closes there is no time for it, and the next start does it all again.
        if session.is_current and session.mw.isEnabled():
            sync_first(session.mw, then=sent)
        else:
            sent()

    session.is_sending_config = True
    session.mw.progress.single_shot(0, send, False)


def after_sync(session: Session, *, just_ran: bool = False) -> None:
    """Catches up with whatever was synced since the last call, even in an earlier run of Anki."""
    as_synced = session.col.mod
    session.stored_settings.reconcile()
    session.learning.after_change(Change.OPERATION)
    session.day_plan.after_sync()
    # Anki's hook also follows a failed sync. This stamp moves only when changes were exchanged.
    stamp = database(session.col).scalar("select ls from col")
    settings = session.settings
    is_news = stamp != session.preferences.get("synced", 0)
    session.phones.export_now(then_send=just_ran)
    if not is_news:
        return
    may_sync = just_ran or session.mw.can_auto_sync()
    if session.col.mod != as_synced and may_sync and not session.is_sending_config:
        _send_config(session)
    session.phones.offer_once(lambda: session.save(replace(session.settings, phones=True)))
    if not (settings.enabled and settings.reschedule_after_sync):
        session.preferences.remember(synced=stamp)
        return
    since = session.preferences.get("since")
    progress = session.learning.worker.progress(gently=True)

    def plan(profile: Profile, model: Model) -> Proposal:
        return profile.planner(session.col, model, progress).after_sync(since, progress)

    def done(outcome: Outcome) -> None:
        session.preferences.remember(synced=stamp)
        tooltip(f"MemAid rescheduled {counted(outcome.moved, 'card')} answered elsewhere.")

    def correct(proposal: Proposal) -> None:
        if not len(proposal.moving):
            session.preferences.remember(synced=stamp)
        elif session.mw.isEnabled():
            move = CollectionOp(session.mw, lambda col: move_cards(col, proposal))
            move.success(done).run_in_background()

    if session.mw.isEnabled():
        session.learning.run(plan, correct)
    elif proposal := session.learning.wait_for(plan, _CLOSING_WAIT):
        # Anki disables its window to close the collection, and does so when this returns.
        move_cards(session.col, proposal)
        session.preferences.remember(synced=stamp)
