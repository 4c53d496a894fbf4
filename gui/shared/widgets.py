"""Pieces that several windows use."""

from __future__ import annotations

from anki.collection import Collection
from aqt.main import AnkiQt
from aqt.progress import ProgressDialog
from aqt.qt import QComboBox, QDialog, QLabel, QMainWindow, Qt, QWidget, qconnect
from aqt.webview import AnkiWebView

from ...report import page
from ...report.blocks import Block


class PageView(AnkiWebView):
    """Shows report blocks inside a dialog."""

    def __init__(self, dialog: QDialog) -> None:
        super().__init__(parent=dialog)
        self.stdHtml(page.body(), js=[], context=dialog)
        self.set_bridge_command(
            lambda command: dialog.reject() if command == "close" else None, dialog
        )
        qconnect(dialog.finished, self.cleanup)

    def cleanup(self) -> None:
        """Anki's view outlives its window, and must not keep all that the window has read."""
        # Until Qt deletes the page, it may load and call its bridge, which only Python holds.
        self._closing_page = self.page()
        super().cleanup()
        self.set_bridge_command(lambda _command: None, None)

    def show_blocks(self, title: str, blocks: list[Block]) -> None:
        self.eval(page.call("begin", title, [{"key": "only"}]) + page.call("fill", "only", blocks))


def parent_window(mw: AnkiQt) -> QWidget:
    """The active window, which would hide a child of the main one. But not a passing one, such as
    a tooltip, or one that is deleted as it closes, for it would take its child along."""
    active = mw.app.activeWindow()
    if not isinstance(active, QDialog | QMainWindow) or isinstance(active, ProgressDialog):
        return mw
    return mw if active.testAttribute(Qt.WidgetAttribute.WA_DeleteOnClose) else active


def deck_chooser(col: Collection) -> QComboBox:
    """Each entry's data is a deck id, or None for the whole collection."""
    chooser = QComboBox()
    chooser.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    chooser.setMinimumContentsLength(30)
    chooser.addItem("Whole collection", None)
    for deck in col.decks.all_names_and_ids(skip_empty_default=True, include_filtered=False):
        chooser.addItem(deck.name, deck.id)
    return chooser


def choose_current_deck(chooser: QComboBox, col: Collection) -> None:
    """Or the first entry, if the current deck is not listed."""
    chooser.setCurrentIndex(max(chooser.findData(col.decks.get_current_id()), 0))


def plain_label(text: str = "") -> QLabel:
    label = QLabel(text)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setWordWrap(True)
    return label
