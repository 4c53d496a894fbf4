"""Lets the Browser search and sort by the chance of recall."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeGuard, cast

from anki.browser import BrowserConfig
from anki.collection import OpChanges
from aqt.browser.browser import Browser
from aqt.browser.table import Column, ItemId, SearchContext
from aqt.qt import QTimer, qconnect
from aqt.utils import tooltip

from ...collection.sql import config_value
from ...learning.recall_cache import Recalls
from ...learning.recall_search import recall_terms, weakest_first, with_ids
from ...scheduler.errors import InputError
from ..profile.session import Session
from ..shared.addon import Addon
from ..shared.notices import show_message
from .column import KEY

_LONGEST_WAIT = 1.2  # seconds; after that the Browser is let go, and searches again later
_QUIET_MS = 2000  # after a change, so that a run of edits or answers costs one update


class BrowserSearch:
    def __init__(self, addon: Addon, current: Callable[[], Session | None]) -> None:
        self._current = current
        self._browser: Browser | None = None
        self._waiting: SearchContext | None = None
        self._timer = QTimer(addon.mw)
        self._timer.setSingleShot(True)
        # Anki's timer waits out a running sync, which holds the collection.
        keep_up = addon.guarded(self._keep_up)
        qconnect(self._timer.timeout, lambda: addon.mw.progress.single_shot(0, keep_up, False))

    def warm_up(self, browser: Browser) -> None:
        self._browser = browser
        if session := self._current():
            session.recalls.update(anew=True)  # another add-on can answer without any hook

    def after_learning(self) -> None:
        if _is_open(self._browser):
            self._timer.start(_QUIET_MS)

    def before_search(self, context: SearchContext) -> None:
        self._waiting = None
        sorts = isinstance(context.order, Column) and context.order.key == KEY
        if sorts:
            context.order = False  # Anki's backend knows only its own columns
        if not (sorts or "memaid:" in context.search.lower()) or not (session := self._current()):
            return
        try:
            terms = recall_terms(context.search, has_memaid_field=_has_memaid_field(session))
        except InputError as error:
            context.ids = []
            show_message(context.browser, str(error))
            return
        if not (sorts or terms):
            return
        if (recalls := self._recalls_for(session, context)) is None:
            if terms:
                context.ids = []  # a wrong list could be acted on
            return
        if terms:
            notes = context.browser.table.is_notes_mode()
            context.search = with_ids(context.search, terms, recalls, notes=notes)
        if sorts and context.addon_metadata is not None:
            context.addon_metadata[KEY] = recalls

    def after_search(self, context: SearchContext) -> None:
        recalls = (context.addon_metadata or {}).get(KEY)
        if recalls is not None and context.ids:
            ids = weakest_first(context.ids, recalls, notes=context.browser.table.is_notes_mode())
            # As a click on the header does, which reverses the rows without a search.
            context.ids = cast(Sequence[ItemId], ids[::-1] if context.reverse else ids)

    def _recalls_for(self, session: Session, context: SearchContext) -> Recalls | None:
        browser = context.browser

        def search_again(_recalls: Recalls) -> None:
            if self._waiting is context and _is_open(browser) and browser.editor:
                browser.editor.call_after_note_saved(browser.search)

        if session.recalls.current is None:
            session.recalls.update(search_again).wait(_LONGEST_WAIT)
        if (recalls := session.recalls.current) is None:
            self._waiting = context
            tooltip("MemAid is working out your recall. The list will follow.", parent=browser)
        return recalls

    def _keep_up(self) -> None:
        if _is_open(self._browser) and (session := self._current()):
            session.recalls.update()
            key = BrowserConfig.active_columns_key(self._browser.table.is_notes_mode())
            if KEY in (config_value(session.col, key) or ()):
                # Its rows were drawn before MemAid had caught up.
                self._browser.table.op_executed(OpChanges(browser_table=True), None, True)


def _is_open(browser: Browser | None) -> TypeGuard[Browser]:
    try:
        return browser is not None and browser.isVisible()
    except RuntimeError:  # Qt has deleted it
        return False


def _has_memaid_field(session: Session) -> bool:
    assert session.col.db
    return any(name.lower() == "memaid" for name in session.col.db.list("select name from fields"))
