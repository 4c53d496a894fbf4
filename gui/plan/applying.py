"""What Plan and Hand Back promise: sync first, back up, and then one undo step."""

from __future__ import annotations

from collections.abc import Callable

from anki.collection import Collection
from aqt.operations import CollectionOp
from aqt.utils import tooltip

from ...collection.moving import Outcome, move_cards
from ...report.blocks import counted
from ...scheduler.errors import InputError
from ...scheduler.planning.proposal import Proposal
from ...scheduler.settings import Settings
from ..profile.session import Session
from ..profile.syncing import sync_first
from ..shared import memory
from ..shared.notices import show_message

_SWITCHED_OFF = "MemAid is switched off. Switch it on in Tools → MemAid → Settings first."


def after_syncing(
    session: Session, then: Callable[[], object], *, even_if_off: bool = False
) -> None:
    def may_move() -> bool:
        if fault := session.stored_settings.fault():
            show_message(session.mw, str(fault))
        elif session.settings.enabled or even_if_off:
            return True
        else:
            show_message(session.mw, _SWITCHED_OFF)
        return False

    def go_on() -> None:
        if session.is_current and may_move():  # the sync may have changed the settings
            then()

    if may_move():
        sync_first(session.mw, then=go_on)


def apply(
    session: Session, proposal: Proposal, *, undo_name: str, settings: Settings, shown: Settings
) -> None:
    """Moves the cards, and saves the `settings` where they differ from those `shown`."""
    mw = session.mw
    progress = session.learning.worker.progress(
        lambda share: mw.progress.update("Moving cards…", round(100 * share), max=100)
    )

    def save() -> None:
        session.stored_settings.save_undoably(settings, shown)

    def write(col: Collection) -> Outcome:
        if len(proposal.written):
            _back_up(col, mw.pm.backupFolder())
        also = save if settings != shown else None
        return move_cards(col, proposal, undo_name=undo_name, also=also, progress=progress)

    def done(outcome: Outcome) -> None:
        if settings != shown:
            session.after_saving()
        memory.collect_soon(mw)
        text = (
            f"Moved {counted(outcome.moved, 'card')}." if outcome.moved else "No card had to move."
        )
        if outcome.moved or settings != shown:
            text += " Edit → Undo takes it all back."
        tooltip(text, parent=mw)

    def failed(error: Exception) -> None:
        if isinstance(error, InputError):
            show_message(mw, f"Nothing was changed. {error}")
        else:
            session.report_fault(error)

    CollectionOp(mw, write).success(done).failure(failed).run_in_background()


def _back_up(col: Collection, folder: str) -> None:
    try:
        col.create_backup(backup_folder=folder, force=True, wait_for_completion=True)
    except Exception as error:
        raise InputError(f"The backup failed: {error}") from error
