"""Gives a page of the Settings dialog all the height that its wrapped text needs."""

from __future__ import annotations

from aqt.qt import QFrame, QScrollArea, QSize, QStyle, Qt, QWidget

_USUAL_WIDTH = 600


class ScrollingPage(QScrollArea):
    """A window's least size takes no account of how text wraps, so a bare page can be squeezed
    until lines are cut off. This one scrolls instead."""

    def __init__(self, page: QWidget) -> None:
        super().__init__()
        self._page = page
        self.setWidget(page)
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        # So that the tab's own background shows.
        page.setAutoFillBackground(False)
        if viewport := self.viewport():
            viewport.setAutoFillBackground(False)

    def sizeHint(self) -> QSize:  # noqa: N802
        width = max(_USUAL_WIDTH, self.minimumSizeHint().width())
        return QSize(width, self._page.heightForWidth(width))

    def minimumSizeHint(self) -> QSize:  # noqa: N802
        style = self.style()
        bar = style.pixelMetric(QStyle.PixelMetric.PM_ScrollBarExtent) if style else 0
        return QSize(self._page.minimumSizeHint().width() + bar, super().minimumSizeHint().height())
