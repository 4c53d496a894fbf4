"""MemAid's open windows. There is at most one of each kind."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar, cast

import aqt
from aqt.qt import QDialog, Qt, qconnect

from . import memory

Window = TypeVar("Window", bound=QDialog)


class Windows:
    def __init__(self) -> None:
        self._open: dict[str, QDialog] = {}

    def show(self, kind: type[Window], create: Callable[[], Window]) -> Window:
        """Anki closes it before it closes the collection."""
        name = f"MemAid{kind.__name__}"

        def forget() -> None:
            self._open.pop(name, None)
            aqt.dialogs.markClosed(name)
            memory.collect_soon(aqt.mw)

        if name not in self._open:
            window = self._open[name] = create()
            window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            window.silentlyClose = True  # type: ignore[attr-defined]
            aqt.dialogs.register_dialog(name, create, window)
            qconnect(window.finished, forget)
        shown = cast(Window, self._open[name])
        shown.show()
        shown.raise_()
        shown.activateWindow()
        return shown

    def close_all(self) -> None:
        for window in list(self._open.values()):
            window.reject()
