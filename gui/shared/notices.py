"""Messages that a person should see once, and that must not interrupt study. Needs no numpy."""

from __future__ import annotations

from aqt.main import AnkiQt
from aqt.qt import QMessageBox, Qt, QWidget


def show_message(parent: QWidget, text: str, *, is_warning: bool = True) -> QMessageBox:
    icon = QMessageBox.Icon.Warning if is_warning else QMessageBox.Icon.Information
    box = QMessageBox(icon, "MemAid", text, QMessageBox.StandardButton.Ok, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setProperty("memaid", True)
    box.silentlyClose = True  # type: ignore[attr-defined]  # Anki closes it with the profile
    box.setModal(False)
    box.show()
    return box


class Notices:
    def __init__(self, mw: AnkiQt) -> None:
        self._mw = mw
        self._told: set[str] = set()

    def once(self, topic: str, text: str) -> None:
        """Any thread may call."""
        if topic not in self._told:
            self._told.add(topic)
            self._mw.taskman.run_on_main(lambda: self._show(text))

    def _show(self, text: str) -> None:
        show_message(self._mw, text)
