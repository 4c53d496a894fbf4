"""What the windows that show report blocks have in common."""

from __future__ import annotations

from anki.cards import Card
from anki.utils import html_to_text_line
from aqt.qt import QDialog, Qt, QVBoxLayout, qconnect
from aqt.utils import restoreGeom, saveGeom

from ..profile.session import Session
from ..shared.widgets import PageView

_LONGEST_TITLE = 120


class PageWindow(QDialog):
    def __init__(self, session: Session, title: str, size: tuple[int, int]) -> None:
        super().__init__(None, Qt.WindowType.Window)
        self.session = session
        self.setWindowTitle(title)
        self.web = PageView(self)
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(0, 0, 0, 0)
        self.column.addWidget(self.web, stretch=1)
        restoreGeom(self, title, default_size=size)
        qconnect(self.finished, lambda: saveGeom(self, title))


def question_of(card: Card) -> str:
    return html_to_text_line(card.render_output(browser=True).question_text)[:_LONGEST_TITLE]
