"""Plan's list of days off."""

from __future__ import annotations

from datetime import date, timedelta

from aqt.qt import QHBoxLayout, QLabel, QWidget, qconnect

from .list_box import ListBox, date_box

Range = tuple[date, date]


class DaysOffBox(ListBox[Range]):
    def __init__(self, days_off: tuple[Range, ...], today: date) -> None:
        self._today = today
        self.first = date_box()
        self.last = date_box()
        fields = QWidget()
        row = QHBoxLayout(fields)
        row.addWidget(QLabel("From"))
        row.addWidget(self.first, stretch=1)
        row.addWidget(QLabel("to"))
        row.addWidget(self.last, stretch=1)
        super().__init__("Days off", [days for days in days_off if days[1] >= today], fields)
        qconnect(self.first.dateChanged, self.last.setMinimumDate)
        qconnect(self.first.dateChanged, self._edit)
        qconnect(self.last.dateChanged, self._edit)

    def _new(self) -> Range:
        day = max([self._today, *(last for _, last in self.items)]) + timedelta(1)
        return day, day

    def _label(self, item: Range) -> str:
        first, last = item
        return str(first) if first == last else f"{first} to {last}"

    def _load(self, item: Range) -> None:
        self.first.setDate(item[0])
        self.last.setMinimumDate(item[0])
        self.last.setDate(item[1])

    def _edit(self) -> None:
        self.change_selected(lambda _: (self.first.date().toPyDate(), self.last.date().toPyDate()))
