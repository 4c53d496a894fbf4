"""Connects MemAid to Anki's hooks, and keeps one session for the open profile."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from anki.collection import OpChanges
from aqt import gui_hooks
from aqt.browser.browser import Browser
from aqt.qt import QMenu, qconnect
from aqt.reviewer import Reviewer

from . import browser_column, network_files
from .conflicts import mention_rivals
from .notices import show_message
from .report_window import CardWindow, ReportWindow
from .reschedule_dialog import start_reschedule
from .reviewer import ReviewerHooks
from .session import Session
from .settings_dialog import SettingsDialog
from .syncing import SyncWatcher

if TYPE_CHECKING:
    from .startup import Addon

_COMMANDS: dict[str, Callable[[Session], object]] = {
    "Report": lambda session: session.show_window(ReportWindow),
    "Settings": lambda session: session.show_window(SettingsDialog),
    "Reschedule": start_reschedule,
    "Export Network": network_files.export_network,
    "Import Network": network_files.import_network,
    "Export Samples": network_files.export_samples,
}
_WHY = "MemAid: Why This Interval?"


class Features:
    def __init__(self, addon: Addon) -> None:
        self._addon = addon
        self.session: Session | None = None
        self.reviewer: ReviewerHooks | None = None
        self._profile_hooks: list[tuple[Any, Callable[..., Any]]] = []
        gui_hooks.profile_did_open.append(self._open)
        gui_hooks.profile_will_close.append(self._close)
        gui_hooks.browser_did_fetch_columns.append(browser_column.add_column)
        gui_hooks.browser_menus_did_init.append(self._add_to_browser)
        if addon.mw.col:  # numpy took longer than the profile; the timer waits out a running sync
            addon.mw.progress.single_shot(0, self._open)

    def run(self, command: str) -> None:
        if self.session:
            _COMMANDS[command](self.session)
        else:
            show_message(self._addon.mw, "Open a profile first: each has its own MemAid.")

    def _open(self) -> None:
        if self.session:
            return
        session = self.session = Session(self._addon)
        reviewer = self.reviewer = ReviewerHooks(session)
        sync = SyncWatcher(session)
        self._profile_hooks = [
            (gui_hooks.card_will_show, reviewer.before_labels),
            (gui_hooks.webview_did_receive_js_message, reviewer.after_custom_scheduling),
            (gui_hooks.reviewer_will_answer_card, reviewer.before_storing),
            (gui_hooks.reviewer_did_answer_card, reviewer.after_storing),
            (gui_hooks.reviewer_will_show_context_menu, self._add_to_reviewer),
            (gui_hooks.operation_did_execute, self._after_operation),
            (gui_hooks.state_did_change, self._after_changing_screen),
            (gui_hooks.day_did_change, session.refresh),
            (gui_hooks.collection_did_temporarily_close, lambda _col: session.refresh()),
            (gui_hooks.sync_will_start, sync.before),
            (gui_hooks.sync_did_finish, sync.after),
            (gui_hooks.browser_did_fetch_row, browser_column.row_filler(session)),
        ]
        for hook, callback in self._profile_hooks:
            hook.append(callback)
        mention_rivals(session)

    def _close(self) -> None:
        for hook, callback in self._profile_hooks:
            hook.remove(callback)
        if self.session:
            self.session.close()
        self.session, self.reviewer, self._profile_hooks = None, None, []

    def _after_operation(self, changes: OpChanges, initiator: object | None) -> None:
        # Undo, redo, Grade Now and imports all end here, and none says which cards it touched.
        matters = changes.card or changes.deck or changes.deck_config or changes.config
        if self.session and matters and not isinstance(initiator, Reviewer):
            self.session.refresh()

    def _after_changing_screen(self, new_state: str, old_state: str) -> None:
        if self.session and new_state == "review" != old_state:
            mention_rivals(self.session)
            self.session.refresh()  # another add-on can answer cards without any hook

    def _add_to_reviewer(self, reviewer: Reviewer, menu: QMenu) -> None:
        if (card := reviewer.card) and (action := menu.addAction(_WHY)):
            qconnect(action.triggered, lambda: self._explain([card.id]))

    def _add_to_browser(self, browser: Browser) -> None:
        def reschedule() -> None:
            if self.session and (cards := browser.selected_cards()):
                start_reschedule(self.session, cards)

        menu = browser.form.menu_Cards  # the table's context menu repeats it
        menu.addSeparator()
        menu.addAction(_WHY, lambda: self._explain(list(browser.selected_cards())))
        menu.addAction("MemAid: Reschedule", reschedule)

    def _explain(self, cards: list[int]) -> None:
        if self.session and self.reviewer and cards:
            self.session.show_window(CardWindow).explain(
                cards[0], self.reviewer.shown_for(cards[0])
            )
