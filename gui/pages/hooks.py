"""Tells Anki's pages apart, and gives each its addition."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from aqt.deckbrowser import DeckBrowser, DeckBrowserContent
from aqt.deckoptions import DeckOptionsDialog
from aqt.overview import Overview, OverviewContent
from aqt.webview import AnkiWebView

from ..profile.session import Session
from . import card_info, deck_list, deck_options, overview
from .links import COMMANDS, MEND


class PageHooks:
    def __init__(self, current: Callable[[], Session | None], run: Callable[[str], object]) -> None:
        self._current = current
        self._run = run
        self._is_outdated = False

    def after_loading(self, web: AnkiWebView) -> None:
        """Card Info and the congratulations have no hook of their own."""
        path = web.url().path()
        if path.startswith("/card-info/"):
            card_info.PLACE.keep_asking(web, card_info.MESSAGE)
        elif path == "/congrats" and (session := self._current()):
            session.day_plan.keep_up()
            overview.WHEN_FINISHED.show(web, overview.describe(session.col, session.settings))

    def after_loading_options(self, dialog: DeckOptionsDialog) -> None:
        web = getattr(dialog, "web", None)
        match = deck_options.PATH.match(web.url().path()) if web else None
        if web and match and (session := self._current()):
            deck_options.PLACE.show(web, deck_options.describe(session, int(match[1])))

    def before_overview(self, _overview: Overview, content: OverviewContent) -> None:
        if session := self._current():
            session.day_plan.keep_up()
            content.table += overview.describe(session.col, session.settings)

    def before_deck_list(self, _list: DeckBrowser, content: DeckBrowserContent) -> None:
        if session := self._current():
            content.stats += deck_list.describe(session)

    def add_to_deck_list(self, session: Session) -> None:
        """Anki may have drawn it before MemAid had loaded."""
        session.day_plan.on_new_line = partial(deck_list.show_latest, session)
        if session.mw.state == "deckBrowser":
            deck_list.show(session)
        else:
            session.day_plan.keep_up()

    def after_change(self) -> None:
        """Anki redraws for neither tags nor MemAid's settings."""
        self._is_outdated = True
        self.catch_up()

    def catch_up(self) -> None:
        """Only once the main window is in front, so that typing in an editor plans nothing."""
        session = self._current()
        if not (self._is_outdated and session and session.mw.isActiveWindow()):
            return
        self._is_outdated = False

        def redraw() -> None:
            if session.is_current:
                self.add_to_deck_list(session)

        if session.mw.state in ("deckBrowser", "overview"):
            session.mw.progress.single_shot(0, session.addon.guarded(redraw))  # after any sync

    def on_message(
        self, handled: tuple[bool, Any], message: str, context: object
    ) -> tuple[bool, Any]:
        if message.startswith(card_info.MESSAGE) and (session := self._current()):
            return True, card_info.describe(session, message.removeprefix(card_info.MESSAGE))
        if message in COMMANDS and isinstance(context, Overview | DeckBrowser):
            if message != MEND or self._take_mend():
                self._run(COMMANDS[message])
            return True, None
        return handled

    def _take_mend(self) -> bool:
        if not (session := self._current()):
            return False
        was_offered = session.day_plan.take_mend()
        deck_list.show_latest(session)
        return was_offered
