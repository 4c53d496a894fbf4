"""The Settings dialog."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from aqt.qt import QDialog, QDialogButtonBox, QTabWidget, QVBoxLayout, qconnect

from ...collection.presets import retention_in_decks
from ...phones.status import answers_elsewhere
from ...scheduler.errors import InputError
from ...scheduler.settings import Settings
from ..profile.session import Session
from ..shared.widgets import parent_window, plain_label
from ..shared.worker import LatestJob
from .decks_page import DecksPage
from .devices_page import DevicesPage
from .grades_page import GradesPage
from .interval_preview import IntervalPreview
from .network_files import reset_network
from .scrolling_page import ScrollingPage

_MOST_OF_SCREEN = 0.95  # which leaves room for the title bar
_Buttons = QDialogButtonBox.StandardButton
# Each shows some settings and gives them back as config keys.
_Page = GradesPage | DevicesPage | DecksPage


class SettingsDialog(QDialog):
    def __init__(self, session: Session) -> None:
        super().__init__(parent_window(session.mw))
        self.setWindowTitle("MemAid Settings")
        self.setModal(True)  # or closing that window would destroy this one
        self._session = session
        self._loading = True
        in_decks = retention_in_decks(session.col)
        self.preview = IntervalPreview(session, in_decks[0][1] if in_decks else None)
        self.grades = GradesPage(self.preview, in_decks, self._changed)
        self.devices = DevicesPage()
        self.decks = DecksPage(session.col, self._changed, self._reset_network)
        self._pages: tuple[_Page, ...] = (self.grades, self.devices, self.decks)
        self.tabs = QTabWidget()
        for page in self._pages:
            self.tabs.addTab(ScrollingPage(page), page.title)
        self.problem = plain_label()
        self.problem.setStyleSheet("font-weight: bold")
        self.buttons = QDialogButtonBox(_Buttons.Save | _Buttons.Cancel | _Buttons.RestoreDefaults)
        column = QVBoxLayout(self)
        for widget in (self.tabs, self.problem, self.buttons):
            column.addWidget(widget)

        qconnect(self.buttons.accepted, self._save)
        qconnect(self.buttons.rejected, self.reject)
        qconnect(self.finished, self.preview.stop)
        if restore := self.buttons.button(_Buttons.RestoreDefaults):
            restore.setToolTip("Restores this tab only")
            qconnect(restore.clicked, self._restore_tab)
        self._opened_with = session.settings
        self._load(self._opened_with, self._pages)
        self._untouched = self._config()
        self._status = LatestJob()
        qconnect(self.finished, self._status.cancel)
        if since := session.preferences.get("phones_since"):
            session.learning.run(
                lambda profile, _: answers_elsewhere(
                    session.col, profile.follower.samples, since=since
                ),
                self.devices.show_phone_status,
                cancel=self._status.start(),
            )
        self._changed()
        self._fit_to_pages()

    def _fit_to_pages(self) -> None:
        """Left to itself, Qt gives a dialog at most two thirds of the screen's height."""
        size = self.sizeHint()
        if screen := self.screen():
            size = size.boundedTo(screen.availableSize() * _MOST_OF_SCREEN)
        self.resize(size)

    def _load(self, settings: Settings, pages: Sequence[_Page]) -> None:
        self._loading = True
        for page in pages:
            page.load(settings)
        self._loading = False

    def _restore_tab(self) -> None:
        self._load(self._session.stored_settings.defaults, [self._pages[self.tabs.currentIndex()]])
        self._changed()

    def _config(self) -> dict[str, Any]:
        return {key: value for page in self._pages for key, value in page.config().items()}

    def _entered(self) -> Settings | None:
        """None if the entries are refused, and the dialog then says why."""
        # What was not touched stays as it is, even where a box has rounded it.
        changes = {k: v for k, v in self._config().items() if v != self._untouched[k]}
        try:
            settings = self._opened_with.overridden(changes)
        except InputError as error:
            field, _, reason = str(error).partition(":")
            self.problem.setText(f"{field.replace('_', ' ').capitalize()}:{reason}")
            self.problem.show()
            return None
        self.problem.hide()
        return settings

    def _changed(self) -> None:
        if not self._loading and (settings := self._entered()):
            self.grades.describe(settings)
            self.preview.show_for(settings)

    def _reset_network(self) -> None:
        reset_network(self._session, self.grades.config()["network"], then=self.preview.refresh)

    def _save(self) -> None:
        settings = self._entered()
        if settings and self._session.save(settings, shown=self._opened_with):
            self.accept()
            self._session.mw.reset()  # redraws a card on screen with the new intervals
