"""Pieces that the pages of the Settings dialog share."""

from __future__ import annotations

from collections.abc import Callable

from aqt.qt import QDate, QDateEdit, QLabel, QListWidget, QListWidgetItem, QPushButton, Qt, qconnect

Changed = Callable[[], None]
ITEM_DATA = Qt.ItemDataRole.UserRole


def heading(title: str, explanation: str) -> QLabel:
    label = QLabel(f"<b>{title}.</b> {explanation}")
    label.setWordWrap(True)
    label.setContentsMargins(0, 10, 0, 0)
    return label


def date_box() -> QDateEdit:
    box = QDateEdit(QDate.currentDate())
    box.setCalendarPopup(True)
    box.setDisplayFormat("yyyy-MM-dd")
    box.setCurrentSection(QDateEdit.Section.DaySection)  # for the arrow keys and the wheel
    return box


def push_button(text: str, action: Changed) -> QPushButton:
    button = QPushButton(text)
    button.setAutoDefault(False)
    qconnect(button.clicked, action)
    return button


def list_items(widget: QListWidget) -> list[QListWidgetItem]:
    return [item for row in range(widget.count()) if (item := widget.item(row))]
