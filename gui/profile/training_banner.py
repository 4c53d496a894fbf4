"""Shows a long run of training in a corner of the main window, without getting in the way."""

from __future__ import annotations

from collections.abc import Callable

from aqt.qt import QFrame, QHBoxLayout, QLabel, QProgressBar, QPushButton, Qt, QWidget, qconnect

_MARGIN = 8


class TrainingBanner(QFrame):
    def __init__(self, parent: QWidget, cancel: Callable[[], None]) -> None:
        super().__init__(parent)
        self._window = parent
        self.setObjectName("memaid_training")
        self.setFrameShape(QFrame.Shape.StyledPanel)
        self.setAutoFillBackground(True)
        self._bar = QProgressBar()
        self._bar.setFixedWidth(110)
        button = QPushButton("Cancel")
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Space must keep showing the answer
        qconnect(button.clicked, cancel)
        row = QHBoxLayout(self)
        for widget in (QLabel("MemAid is learning from your history"), self._bar, button):
            row.addWidget(widget)
        self.hide()

    def show_share(self, share: float) -> None:
        self._bar.setValue(round(100 * share))
        self.adjustSize()
        # Above the row of answer buttons.
        self.move(
            self._window.width() - self.width() - _MARGIN, self._window.height() - 3 * self.height()
        )
        self.show()
        self.raise_()
