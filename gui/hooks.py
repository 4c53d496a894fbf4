"""Connects MemAid to Anki's hooks, and keeps one session for the open collection."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from anki.collection import OpChanges, OpChangesAfterUndo
from aqt import gui_hooks
from aqt.qt import qconnect
from aqt.reviewer import Reviewer
from aqt.webview import WebContent

from ..learning.changes import Change
from .browser import column
from .browser.search import BrowserSearch
from .menus import COMMANDS, Menus
from .pages.hooks import PageHooks
from .profile.conflicts import mention_rivals
from .profile.day_plan import DayPlan
from .profile.retention import after_undo
from .profile.session import Session
from .profile.syncing import after_sync
from .profile.welcome import Welcome
from .reviewer.buttons import ReviewerHooks
from .shared.addon import Addon
from .shared.notices import show_message

_SILENCE_PHONE_SCRIPT = "globalThis.memaidPhone = () => {};"
_UPGRADE = (
    "This collection still uses Anki's old v1 scheduler. Press Update on the deck list, "
    "and MemAid starts at once."
)


class Hooks:
    """No hook tells for certain that a collection has closed: a quit can be called off, and an
    import replaces the collection within a profile. So a session simply lasts for as long as its
    collection is Anki's."""

    def __init__(self, addon: Addon) -> None:
        self._addon = addon
        self._mw = addon.mw
        self._session: Session | None = None
        self.reviewer = reviewer = ReviewerHooks(lambda: self.session)
        self._welcome: Welcome | None = None
        self._search = search = BrowserSearch(addon, lambda: self.session)
        self._pages = pages = PageHooks(lambda: self.session, self.run)
        menus = Menus(addon, self._open, reviewer)
        filters: list[tuple[Any, Callable[..., Any]]] = [
            (gui_hooks.card_will_show, reviewer.before_labels),
            (gui_hooks.webview_did_receive_js_message, reviewer.after_custom_scheduling),
            (gui_hooks.webview_did_receive_js_message, pages.on_message),
            (gui_hooks.reviewer_will_answer_card, reviewer.before_storing),
        ]
        events: list[tuple[Any, Callable[..., Any]]] = [
            (gui_hooks.collection_did_load, lambda _col: self._open()),
            (gui_hooks.collection_did_temporarily_close, lambda _col: self._after_reopening()),
            (gui_hooks.deck_browser_did_render, lambda _browser: self._open_when_free()),
            (gui_hooks.profile_will_close, self._end_batch),
            (gui_hooks.sync_will_start, self._before_sync),
            (gui_hooks.addons_dialog_will_delete_addons, self._before_deleting),
            (gui_hooks.webview_will_set_content, self._silence_phone_script),
            (gui_hooks.sync_did_finish, self._after_sync),
            (gui_hooks.day_did_change, self._pass_on_operation),
            (gui_hooks.operation_did_execute, self._after_operation),
            (gui_hooks.state_did_undo, self._after_undo),
            (gui_hooks.reviewer_did_show_question, lambda _card: self._during_study()),
            (gui_hooks.state_did_change, self._after_changing_screen),
            (gui_hooks.reviewer_did_answer_card, reviewer.after_storing),
            (gui_hooks.reviewer_did_answer_card, lambda *_: self._between_cards()),
            (gui_hooks.reviewer_will_show_context_menu, menus.add_to_reviewer),
            (gui_hooks.browser_did_fetch_columns, column.add_column),
            (gui_hooks.browser_did_fetch_row, column.row_filler(lambda: self.session)),
            (gui_hooks.browser_menus_did_init, menus.add_to_browser),
            (gui_hooks.browser_menus_did_init, search.warm_up),  # before its first search
            (gui_hooks.browser_will_search, search.before_search),
            (gui_hooks.browser_did_search, search.after_search),
            (gui_hooks.webview_did_inject_style_into_page, pages.after_loading),
            (gui_hooks.deck_options_did_load, pages.after_loading_options),
            (gui_hooks.overview_will_render_content, pages.before_overview),
            (gui_hooks.deck_browser_will_render_content, pages.before_deck_list),
            (gui_hooks.focus_did_change, lambda _new, _old: pages.catch_up()),
            (gui_hooks.deck_browser_will_show_options_menu, menus.add_to_deck),
        ]
        for hook, callback in filters:
            hook.append(addon.guarded(callback, is_filter=True))
        for hook, callback in events:
            hook.append(addon.guarded(callback))
        qconnect(self._mw.app.aboutToQuit, self._close)
        self._open_when_free()  # numpy may have taken longer than the collection

    @property
    def session(self) -> Session | None:
        if self._session and not (self._session.is_current and self._addon.is_installed):
            self._close()
        return self._session

    def run(self, command: str) -> None:
        if session := self._open():
            COMMANDS[command](session)
        elif not self._addon.is_installed:
            show_message(self._mw, "MemAid has been deleted. Restart Anki to remove its menu.")
        elif self._mw.col:
            show_message(self._mw, _UPGRADE)
        else:
            show_message(self._mw, "Open a profile first: each has its own MemAid.")

    def _open(self) -> Session | None:
        col = self._mw.col
        if not (col and col.db and self._addon.is_installed):
            return None
        if col.sched_ver() == 1:  # a full download can bring one too
            self._close()
            self._addon.notices.once(f"v1 {self._mw.pm.name}", _UPGRADE)
        elif not self.session:
            session = self._session = Session(self._addon, col, self.run)
            self._welcome = Welcome(session, self.run)
            session.learning.after_learning += [
                self._welcome.after_learning,
                self._search.after_learning,
                self._pages.after_change,  # learning follows each change of settings
            ]
            self.reviewer.pass_over(self._mw.reviewer.card)
            if self._mw.reviewer.card:  # its page was drawn without MemAid
                self._mw.web.eval(_SILENCE_PHONE_SCRIPT)
            mention_rivals(session)
            after_sync(session)  # one may have run before MemAid loaded, or as Anki last closed
            self._pages.add_to_deck_list(session)
        return self._session

    def _open_when_free(self) -> None:
        """Anki's timer waits out a running sync, which holds the collection."""
        if not self.session:
            self._mw.progress.single_shot(0, self._addon.guarded(self._open), False)

    def _close(self) -> None:
        session = self._session
        self._session = None
        welcome = self._welcome
        self._welcome = None
        if welcome:
            welcome.close()
        if session:
            session.close()

    def _pass_on_operation(self) -> None:
        if session := self._open():
            session.after_operation()

    def _after_reopening(self) -> None:
        """A full sync can bring any log at all."""
        if session := self._open():
            session.learning.after_change(Change.ANYTHING)
            session.phones.after_change()

    def _end_batch(self) -> None:
        if session := self.session:
            session.learning.end_batch()

    def _before_sync(self) -> None:
        if session := self.session:
            session.stored_settings.follow_undo()  # an add-on can undo without any hook
            session.phones.before_sync()

    def _before_deleting(self, _dialog: object, modules: Sequence[str]) -> None:
        if self._addon.module in modules and (session := self.session):
            session.phones.withdraw()

    def _silence_phone_script(self, content: WebContent, context: object) -> None:
        """The loader runs in this reviewer too, which has the real scheduler."""
        if isinstance(context, Reviewer) and self._open():
            content.head += f"<script>{_SILENCE_PHONE_SCRIPT}</script>"

    def _after_sync(self) -> None:
        running = self.session
        if (session := self._open()) and session is running:
            after_sync(session, just_ran=True)

    def _after_operation(self, changes: OpChanges, initiator: object | None) -> None:
        if isinstance(initiator, DayPlan):
            return
        is_news = changes.study_queues and (changes.card or changes.deck or changes.deck_config)
        if is_news and not isinstance(initiator, Reviewer) and (session := self.session):
            session.day_plan.after_news()
        # Undo, redo, Grade Now and imports all end here, and none says which cards it touched.
        # Every change to a card but a flag rebuilds the queues.
        matters = changes.study_queues or changes.deck or changes.deck_config or changes.config
        is_edit = changes.note or changes.tag or changes.notetype or changes.card
        if matters and not isinstance(initiator, Reviewer):
            self._pass_on_operation()
        elif not matters and is_edit and (session := self.session):
            session.phones.after_editing()
            self._pages.after_change()
        if changes.config and not changes.study_queues and self._mw.state == "overview":
            self._mw.overview.refresh()  # for its line on an exam

    def _after_undo(self, undone: OpChangesAfterUndo) -> None:
        if session := self.session:
            after_undo(session, undone)

    def _between_cards(self) -> None:
        if session := self.session:
            session.day_plan.after_answer()

    def _during_study(self) -> None:
        if session := self.session:
            session.day_plan.during_study()

    def _after_changing_screen(self, new_state: str, old_state: str) -> None:
        if new_state == "profileManager":
            self._close()
        elif new_state == "review" != old_state and (session := self._open()):
            mention_rivals(session)
            session.learning.after_change(Change.ANSWERS)  # an add-on can answer without any hook
        elif old_state == "review":
            self._end_batch()
