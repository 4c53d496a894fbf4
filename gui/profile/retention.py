"""One click sets the desired retention wherever it applies, and Undo takes that back."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from anki.collection import Collection, OpChanges, OpChangesAfterUndo
from aqt.operations import CollectionOp
from aqt.qt import QWidget
from aqt.utils import tooltip

from ...collection.retention import changes_for, set_in_decks, set_in_presets
from ...report.blocks import counted, percent
from ...scheduler.errors import InputError
from ..shared.notices import show_message
from .session import Session

_UNDO_NAME = "MemAid Desired Retention"


def use_retention(
    session: Session, parent: QWidget, retention: float, then: Callable[[], None]
) -> None:
    if fault := session.stored_settings.fault():
        show_message(parent, str(fault))
        return

    def write(col: Collection) -> OpChanges:
        originals = {}
        if col.undo_status().undo == _UNDO_NAME:  # someone who tries several can still go back
            col.undo()
            session.stored_settings.follow_undo()
            originals = session.replaced_retentions
        shown = session.settings
        changes = changes_for(col, shown, retention)
        session.replaced_retentions = set_in_presets(col, changes.presets) | originals
        step = col.add_custom_undo_entry(_UNDO_NAME)
        session.stored_settings.save_undoably(replace(shown, desired_retention=retention), shown)
        set_in_decks(col, changes.decks, step)
        made = col.merge_undo_entries(step)
        made.deck_config = made.deck = made.config = True
        return made

    def done(_changes: OpChanges) -> None:
        session.after_saving()
        presets = len(session.replaced_retentions)
        where = f", in {counted(presets, 'preset')} too" if presets else ""
        text = f"Desired retention is now {percent(retention)}{where}."
        tooltip(f"{text} Each card follows it from its next answer.", parent=parent)
        # After Anki's hook for the operation, which tells MemAid of the change.
        session.mw.progress.single_shot(0, then, False)

    def failed(error: Exception) -> None:
        if isinstance(error, InputError):
            show_message(parent, str(error))
        else:
            session.report_fault(error)

    CollectionOp(parent, write).success(done).failure(failed).run_in_background()


def after_undo(session: Session, undone: OpChangesAfterUndo) -> None:
    """Anki cannot undo the change of a preset."""
    if undone.operation == _UNDO_NAME and session.replaced_retentions:
        set_in_presets(session.col, session.replaced_retentions)
        session.replaced_retentions = {}
        session.mw.update_undo_actions()
