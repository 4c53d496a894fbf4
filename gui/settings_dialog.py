"""The Settings dialog."""

from __future__ import annotations

from typing import Any

from aqt.qt import QDialog, QDialogButtonBox, QTabWidget, QVBoxLayout, qconnect

from ..scheduler.errors import InputError
from ..scheduler.settings import Settings
from .interval_preview import IntervalPreview
from .network_files import reset_network
from .session import Session
from .settings_pages import CalendarPage, DecksPage, GradesPage
from .widgets import plain_label

_Buttons = QDialogButtonBox.StandardButton


class SettingsDialog(QDialog):
    def __init__(self, session: Session) -> None:
        # Anki's add-on list may be the active window, and would hide a child of the main one.
        super().__init__(session.mw.app.activeWindow() or session.mw)
        self.setWindowTitle("MemAid Settings")
        self.setModal(True)  # or closing that window would destroy this one
        self._session = session
        self.preview = IntervalPreview(session)
        self.grades = GradesPage(self.preview, self._changed)
        self.calendar = CalendarPage(self._changed)
        self.decks = DecksPage(session.col, self._changed, self._reset_network)
        self._pages = (self.grades, self.calendar, self.decks)
        self.tabs = QTabWidget()
        for page in self._pages:
            self.tabs.addTab(page, page.title)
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
            qconnect(restore.clicked, lambda: self._load(session.defaults))
        self._loading = False
        self._load(session.settings)

    def _load(self, settings: Settings) -> None:
        self._loading = True
        for page in self._pages:
            page.load(settings)
        self._loading = False
        self._changed()

    def _entered(self) -> Settings | None:
        """None if the entries are refused, and the dialog then says why."""
        config: dict[str, Any] = {}
        for page in self._pages:
            config |= page.config()
        try:
            settings = Settings().overridden(config)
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
        if settings := self._entered():
            self._session.save(settings)
            self.accept()
            self._session.mw.reset()  # redraws a card on screen with the new intervals
