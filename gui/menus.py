"""What MemAid's menu does, and its items in Anki's own menus."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from aqt.browser.browser import Browser
from aqt.qt import QMenu
from aqt.reviewer import Reviewer

from ..collection.searches import Scope, exam_search
from ..scheduler.errors import InputError
from .plan.hand_back import start_hand_back
from .plan.mending import mend_plan
from .plan.study_extra import start_study_extra
from .plan.window import open_plan
from .profile.session import Session
from .report.card_window import CardWindow
from .report.window import ReportWindow
from .reviewer.buttons import ReviewerHooks
from .settings import network_files
from .settings.dialog import SettingsDialog
from .shared.addon import Addon

COMMANDS: dict[str, Callable[[Session], object]] = {
    "Plan": open_plan,
    "Mend the Plan": mend_plan,
    "Study Extra": start_study_extra,
    "Report": lambda session: session.show_window(ReportWindow),
    "Settings": lambda session: session.show_window(SettingsDialog),
    "Hand Back to Anki": start_hand_back,
    "Export Network": network_files.export_network,
    "Import Network": network_files.import_network,
    "Export Samples": network_files.export_samples,
}
_WHY = "MemAid: Why This Interval?"


class Menus:
    def __init__(
        self, addon: Addon, session: Callable[[], Session | None], reviewer: ReviewerHooks
    ) -> None:
        self._addon = addon
        self._session = session
        self._reviewer = reviewer

    def add_to_reviewer(self, reviewer: Reviewer, menu: QMenu) -> None:
        if card := reviewer.card:
            self._add(menu, _WHY, lambda session: self._explain(session, [card.id]))

    def add_to_browser(self, browser: Browser) -> None:
        def reschedule(session: Session) -> None:
            if cards := browser.selected_cards():
                open_plan(session, lambda window: window.reschedule(Scope.of_cards(list(cards))))

        def add_exam(session: Session) -> None:
            scope = _scope_for_exam(browser)
            open_plan(session, lambda window: window.add_exam(scope))

        menu = browser.form.menu_Cards  # the table's context menu repeats it
        menu.addSeparator()
        self._add(menu, _WHY, lambda session: self._explain(session, browser.selected_cards()))
        self._add(menu, "MemAid: Reschedule", reschedule)
        self._add(menu, "MemAid: Add Exam", add_exam)

    def add_to_deck(self, menu: QMenu, deck: int) -> None:
        def report(session: Session) -> None:
            session.show_window(ReportWindow).show_scope(Scope(deck))

        menu.addSeparator()
        self._add(menu, "MemAid: Plan", lambda it: open_plan(it, lambda plan: plan.show_deck(deck)))
        self._add(menu, "MemAid: Report", report)

    def _add(self, menu: QMenu, text: str, action: Callable[[Session], object]) -> None:
        run = self._addon.guarded(lambda: (session := self._session()) and action(session))
        menu.addAction(text, lambda: run())

    def _explain(self, session: Session, cards: Sequence[int]) -> None:
        if cards:
            session.show_window(CardWindow).explain(cards[0], self._reviewer.shown_for(cards[0]))


def _scope_for_exam(browser: Browser) -> Scope:
    """Several selected rows, or else the search, which also takes in cards that match it later.

    One row says nothing: Anki selects the first by itself.
    """
    search = browser.current_search().strip() or "deck:current"  # which Anki does not show
    selected = browser.table.len_selection()
    is_listed_whole = selected == browser.table.len() and _could_be_an_exams(browser, search)
    if selected > 1 and not is_listed_whole:
        return Scope.of_cards(list(browser.selected_cards()))
    if search != "deck:current":
        return Scope(search=search)
    deck = browser.col.decks.get_current_id()
    if browser.col.decks.is_filtered(deck):  # its cards leave it as they are studied
        return Scope.of_cards(list(browser.col.find_cards(search)))
    return Scope(deck)


def _could_be_an_exams(browser: Browser, search: str) -> bool:
    try:
        return search == "deck:current" or bool(exam_search(browser.col, search))
    except InputError:
        return False
