"""The Settings page for days off and other devices."""

from __future__ import annotations

from datetime import date
from typing import Any

from aqt.qt import (
    QCheckBox,
    QHBoxLayout,
    QLabel,
    QListWidget,
    QListWidgetItem,
    QVBoxLayout,
    QWidget,
    qconnect,
)

from ...phones.status import AnswersElsewhere
from ...report.blocks import counted
from ...scheduler.settings import Settings
from ..shared.widgets import plain_label
from .fields import ITEM_DATA, Changed, date_box, heading, list_items, push_button


class CalendarPage(QWidget):
    title = "Days off and sync"

    def __init__(self, changed: Changed) -> None:
        super().__init__()
        self._changed = changed
        self.first = date_box()
        self.last = date_box()
        self.ranges = QListWidget()
        self.add = push_button("Add", self._add)
        self.remove = push_button("Remove", self._remove)
        self.after_sync = QCheckBox(
            "After each sync, reschedule cards that were answered without MemAid"
        )
        self.phones = QCheckBox("Schedule on phones too")
        self.phone_status = plain_label()
        self._picked: QListWidgetItem | None = None  # the entry that follows the boxes until Add
        qconnect(self.first.dateChanged, self.last.setMinimumDate)
        for box in (self.first, self.last):
            qconnect(box.dateChanged, self._pick)
        row = QHBoxLayout()
        for widget in (QLabel("From"), self.first, QLabel("to"), self.last, self.add, self.remove):
            row.addWidget(widget)
        row.addStretch()
        column = QVBoxLayout(self)
        column.addWidget(
            heading(
                "Days off",
                "Cards that you answer from now on avoid these days. "
                "To move those that are already due then, use Tools → MemAid → Reschedule.",
            )
        )
        column.addLayout(row)
        column.addWidget(self.ranges)
        column.addWidget(
            heading(
                "Other devices",
                "Phones run no add-ons. To schedule there, MemAid adds a few lines to your custom "
                "scheduling and one file to your media.",
            )
        )
        column.addWidget(self.phones)
        column.addWidget(self.phone_status)
        column.addWidget(self.after_sync)
        column.addWidget(plain_label("An edit made on another device always wins over a move."))

    def load(self, settings: Settings) -> None:
        self.phones.setChecked(settings.phones)
        self.after_sync.setChecked(settings.reschedule_after_sync)
        self._picked = None
        self.ranges.clear()
        for first, last in settings.days_off:
            _show_range(QListWidgetItem(self.ranges), first, last)

    def config(self) -> dict[str, Any]:
        return {
            "days_off": [item.data(ITEM_DATA) for item in list_items(self.ranges)],
            "phones": self.phones.isChecked(),
            "reschedule_after_sync": self.after_sync.isChecked(),
        }

    def show_phone_status(self, answers: AnswersElsewhere) -> None:
        total = answers.with_script + answers.without
        cards = counted(total, "card")
        text = (
            f"{answers.with_script:,} of {cards} lately answered elsewhere carried MemAid's state."
        )
        if not total:
            text = "No answer has come from another device yet. Sync here, then there, and study."
        elif not answers.with_script:
            text += (
                " Sync there, then here, then there again before you study: a device that was "
                "used last keeps its own custom scheduling. "
                "Check that media sync is on, here and there, and has finished; that the app is "
                "AnkiDroid 2.17 or later or a current AnkiMobile, since AnkiWeb runs no script; "
                "and that custom scheduling code of your own has no error and no early return."
            )
        self.phone_status.setText(text)

    def _pick(self) -> None:
        if self._picked is None:
            self._picked = QListWidgetItem(self.ranges)
        _show_range(self._picked, self.first.date().toPyDate(), self.last.date().toPyDate())
        self.ranges.setCurrentItem(self._picked)
        self._changed()

    def _add(self) -> None:
        self._pick()
        self._picked = None

    def _remove(self) -> None:
        if self.ranges.takeItem(self.ranges.currentRow()) is self._picked:
            self._picked = None
        self._changed()


def _show_range(item: QListWidgetItem, first: date, last: date) -> None:
    item.setText(f"{first} to {last}")
    item.setData(ITEM_DATA, [str(first), str(last)])
