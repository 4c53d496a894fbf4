"""A titled list with Add and Remove, and below it the fields of the selected item."""

from __future__ import annotations

from collections.abc import Callable
from typing import Generic, TypeVar

from aqt.qt import (
    QDateEdit,
    QHBoxLayout,
    QLabel,
    QListWidget,
    QPushButton,
    Qt,
    QVBoxLayout,
    QWidget,
    pyqtSignal,
    qconnect,
)
from aqt.theme import theme_manager

Item = TypeVar("Item")
_MOST_ROWS_SHOWN = 4


class ListBox(QWidget, Generic[Item]):
    changed = pyqtSignal()

    def __init__(
        self, title: str, items: list[Item], fields: QWidget, *, most: int | None = None
    ) -> None:
        super().__init__()
        self.items = items
        self._as_opened = list(items)
        self._most = most
        self._fields = fields
        self._is_loading = False
        self.list = QListWidget()
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.addItems(map(self._label, items))
        self.add = QPushButton("Add")
        self.remove = QPushButton("Remove")
        top = QHBoxLayout()
        top.addWidget(heading(title), stretch=1)
        for button in (self.remove, self.add):
            button.setAutoDefault(False)
            top.addWidget(button)
        column = QVBoxLayout(self)
        column.addLayout(top)
        column.addWidget(self.list)
        column.addWidget(fields)
        for layout in (column, fields.layout()):
            assert layout
            layout.setContentsMargins(0, 0, 0, 0)
        qconnect(self.add.clicked, self._add)
        qconnect(self.remove.clicked, self._remove)
        qconnect(self.list.currentRowChanged, self._show_selected)
        self.list.setCurrentRow(0)
        self._show_selected()

    @property
    def is_edited(self) -> bool:
        return self.items != self._as_opened

    def change_selected(self, change: Callable[[Item], Item]) -> None:
        row = self.list.currentRow()
        if not self._is_loading and (entry := self.list.item(row)):
            self.items[row] = change(self.items[row])
            entry.setText(self._label(self.items[row]))
            self.changed.emit()

    def _new(self) -> Item:
        raise NotImplementedError

    def _label(self, item: Item) -> str:
        raise NotImplementedError

    def _load(self, item: Item) -> None:
        """Into the fields."""
        raise NotImplementedError

    def _add(self) -> None:
        self.items.append(self._new())
        self.list.addItem(self._label(self.items[-1]))
        self.list.setCurrentRow(len(self.items) - 1)
        self._fields.setFocus()
        self._fields.focusNextChild()
        self.changed.emit()

    def _remove(self) -> None:
        row = self.list.currentRow()
        self.list.blockSignals(True)  # it would name the next row by its old number
        self.list.takeItem(row)
        self.list.blockSignals(False)
        del self.items[row]
        self._show_selected()
        self.changed.emit()

    def _show_selected(self) -> None:
        count = len(self.items)
        for widget in (self.list, self._fields, self.remove):
            widget.setVisible(count > 0)
        self.add.setEnabled(count != self._most)
        if count:
            rows = min(count, _MOST_ROWS_SHOWN)
            self.list.setFixedHeight(
                rows * self.list.sizeHintForRow(0) + 2 * self.list.frameWidth() + 4
            )
            self._is_loading = True
            self._load(self.items[self.list.currentRow()])
            self._is_loading = False


def heading(title: str) -> QLabel:
    label = QLabel(title)
    label.setStyleSheet("font-weight: bold")
    return label


def date_box() -> QDateEdit:
    box = QDateEdit()
    box.setCalendarPopup(True)
    box.setDisplayFormat("yyyy-MM-dd")
    # Anki's style leaves this button out, and Qt then draws a bevelled one.
    arrow = theme_manager.themed_icon("mdi:chevron-down")
    box.setStyleSheet(
        "QDateEdit::drop-down { border: none; width: 20px }"
        f"QDateEdit::down-arrow {{ image: url({arrow}); width: 16px }}"
    )
    box.setCurrentSection(QDateEdit.Section.DaySection)  # for the arrow keys and the wheel
    return box
