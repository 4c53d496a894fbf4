"""The Settings page for the decks and the history that count."""

from __future__ import annotations

from datetime import date
from typing import Any

from anki.collection import Collection
from aqt.qt import (
    QCheckBox,
    QDate,
    QHBoxLayout,
    QListWidget,
    QListWidgetItem,
    Qt,
    QVBoxLayout,
    QWidget,
    qconnect,
)

from ...scheduler.settings import Settings
from .fields import ITEM_DATA, Changed, date_box, heading, list_items, push_button


class DecksPage(QWidget):
    title = "Decks and history"

    def __init__(self, col: Collection, changed: Changed, reset_network: Changed) -> None:
        super().__init__()
        self.decks = QListWidget()
        self._unlisted: set[int] = set()  # decks that an undo or a sync may bring back
        for deck in col.decks.all_names_and_ids(include_filtered=False):
            QListWidgetItem(deck.name, self.decks).setData(ITEM_DATA, deck.id)
        self.ignore = QCheckBox("Ignore history before")
        self.before = date_box()
        self.before.setMaximumDate(QDate.currentDate())
        self.reset = push_button("Reset Network", reset_network)
        qconnect(self.ignore.toggled, self.before.setEnabled)
        qconnect(self.ignore.toggled, changed)
        row = QHBoxLayout()
        row.addWidget(self.ignore)
        row.addWidget(self.before)
        row.addStretch()
        row.addWidget(self.reset)
        column = QVBoxLayout(self)
        column.addWidget(
            heading(
                "Decks left to Anki",
                "Anki schedules a ticked deck and its subdecks, and MemAid does not "
                "learn from them.",
            )
        )
        column.addWidget(self.decks)
        column.addWidget(
            heading(
                "History",
                "Reset Network makes MemAid forget what it has learned about you, and learn it "
                "again from your reviews. Your cards and review history do not change.",
            )
        )
        column.addLayout(row)

    def load(self, settings: Settings) -> None:
        for item in list_items(self.decks):
            excluded = item.data(ITEM_DATA) in settings.excluded_decks
            item.setCheckState(Qt.CheckState.Checked if excluded else Qt.CheckState.Unchecked)
        self._unlisted = set(settings.excluded_decks) - {
            i.data(ITEM_DATA) for i in list_items(self.decks)
        }
        self.ignore.setChecked(settings.ignore_history_before is not None)
        self.before.setEnabled(self.ignore.isChecked())
        self.before.setDate(settings.ignore_history_before or date.today())

    def config(self) -> dict[str, Any]:
        ticked = (
            item for item in list_items(self.decks) if item.checkState() == Qt.CheckState.Checked
        )
        before = str(self.before.date().toPyDate()) if self.ignore.isChecked() else None
        return {
            "excluded_decks": [*self._unlisted, *(item.data(ITEM_DATA) for item in ticked)],
            "ignore_history_before": before,
        }
