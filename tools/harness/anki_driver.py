"""Works a running Anki as a person would. Every wait keeps Qt's event loop turning."""

from __future__ import annotations

import importlib
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PyQt6.QtCore import QEventLoop, Qt, QTimer
from PyQt6.QtGui import QKeySequence
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QFileDialog, QLineEdit

_LABELS = "[...document.querySelectorAll('button[data-ease] .nobold')].map(e => e.textContent)"


class Driver:
    def __init__(self, mw: Any, addon: str) -> None:
        self.mw = mw
        self._addon = addon

    @property
    def col(self) -> Any:
        return self.mw.col

    @property
    def hooks(self) -> Any:
        return sys.modules[self._addon].loader.hooks

    @property
    def session(self) -> Any:
        return self.hooks and self.hooks.session

    def module(self, name: str) -> Any:
        """A module of the installed add-on."""
        return importlib.import_module(f"{self._addon}.{name}")

    def pause(self, seconds: float) -> None:
        loop = QEventLoop()
        QTimer.singleShot(round(seconds * 1000), loop.quit)
        loop.exec()

    def wait(self, condition: Callable[[], Any], what: str, timeout: float = 60) -> Any:
        deadline = time.monotonic() + timeout
        while not (result := condition()):
            if time.monotonic() > deadline:
                raise RuntimeError(f"stopped waiting for {what}")
            self.pause(0.01)
        return result

    def wait_for_start(self) -> None:
        self.wait(lambda: self.col and self.mw.state == "deckBrowser", "the deck list")
        self.pause(0.3)  # Anki draws the list a second time
        self.settle()

    def settle(self) -> None:
        """Wait for Anki's own operations and page loads."""
        for _ in range(2):  # an operation that ends often starts a redraw
            done: list[Any] = []
            self.mw.taskman.run_in_background(lambda: None, done.append)
            self.wait(done.__len__, "Anki's operations")
            self.wait(lambda: not self.mw.progress.busy(), "the progress window")
            views = (self.mw.web, self.mw.bottomWeb)
            self.wait(lambda: all(v._domDone and not v.page().isLoading() for v in views), "pages")  # noqa: B023
            self.pause(0.02)

    def learnt(self) -> None:
        """Wait until MemAid has nothing left to do either."""
        self.settle()
        self.wait(lambda: self.session, "MemAid").learning.end_batch()  # as after a pause in study
        self.wait(lambda: self.session and self.session.learning.worker.is_idle, "its learning")
        self.settle()
        self.wait(lambda: not self.session or self.session.day_plan.is_idle, "today's plan")

    def js(self, web: Any, code: str) -> Any:
        result: list[Any] = []
        web.evalWithCallback(code, result.append)
        return self.wait(lambda: result, code)[0]

    def focus(self) -> None:
        """Anki takes keys, and redraws, only while its main window is active."""
        self.mw.activateWindow()
        self.mw.app.setActiveWindow(self.mw)  # offscreen, a window shown again is not activated
        self.mw.web.setFocus()
        self.wait(lambda: self.mw.app.activeWindow() is self.mw, "focus", 10)

    def key(self, key: str) -> None:
        self.focus()
        QTest.keySequence(self.mw, QKeySequence(key))  # type: ignore[call-overload]  # it is static

    def study(self, deck: str) -> Any:
        """Returns the card on screen."""
        self.focus()
        self.settle()
        self.col.decks.select(self.col.decks.id_for_name(deck))
        self.mw.moveToState("overview")
        self.settle()
        self.col.startTimebox()
        self.mw.moveToState("review")
        self.settle()
        if self.mw.state != "review":
            raise RuntimeError(f"nothing to study in {deck}")
        return self.col.get_card(self.mw.reviewer.card.id)

    def scheduled(self) -> None:
        """Anki gives custom scheduling's result to whichever card is shown when it ends."""
        self.wait(lambda: self.mw.reviewer._states_mutated, "custom scheduling")

    def show_answer(self) -> list[str]:
        """Returns the four labels, without the invisible marks that Anki puts around numbers."""
        bar = self.mw.bottomWeb
        self.wait(lambda: self.js(bar, "!!document.querySelector('#ansbut')"), "the question")
        self.scheduled()
        self.key("Space")
        return [
            unmarked(label) for label in self.wait(lambda: self.js(bar, _LABELS), "the buttons")
        ]

    def answer(self, button: int) -> Any:
        """Press 1 to 4. Returns the card as it was stored."""
        before = self.col.get_card(self.mw.reviewer.card.id)
        count = f"select count() from revlog where cid = {before.id}"
        rows = self.col.db.scalar(count)
        self.key(str(button))
        self.wait(lambda: self.col.db.scalar(count) > rows, "the answer to be stored")
        self.settle()
        return self.col.get_card(before.id)

    def menu(self, name: str, *, file: Path | str | None = None) -> None:
        """Choose Tools → MemAid → `name`, and type `file` into the file dialog that opens."""
        (memaid,) = (a.menu() for a in self.mw.form.menuTools.actions() if a.text() == "MemAid")
        (action,) = (a for a in memaid.actions() if a.text() == name)
        if file:
            QTimer.singleShot(0, lambda: self._choose_file(str(file)))
        action.trigger()

    def window(self, class_name: str) -> Any:
        return self.wait(lambda: self._visible(class_name), class_name)[0]

    def previewed(self, window: Any, words: str = "") -> str:
        """A window's page, once it is worked out and holds these words."""
        self.learnt()
        try:
            self.wait(lambda: (text := self.text_of(window.web)) and words in text, words)
        except RuntimeError as error:
            raise RuntimeError(f"{error}, in: {self.text_of(window.web)}") from None
        return self.text_of(window.web)

    def press(self, web: Any, label: str) -> None:
        """The one button or link on a page whose label starts so."""
        found = (
            "[...document.querySelectorAll('button, a')]"
            f".filter(it => it.innerText.replace(/\\s/g, ' ').startsWith({json.dumps(label)}))"
        )
        self.wait(lambda: self.js(web, f"{found}.length") == 1, label, 20)
        self.js(web, f"{found}[0].click()")

    def messages(self) -> list[str]:
        """Read and close MemAid's message boxes."""
        self.pause(0.05)
        boxes = [box for box in self._visible("QMessageBox") if box.windowTitle() == "MemAid"]
        texts = [box.text() for box in boxes]
        for box in boxes:
            box.accept()
        return texts

    def text_of(self, web: Any) -> str:
        return str(self.js(web, "document.querySelector('main')?.innerText ?? ''"))

    def screenshot(self, path: Path | str, widget: Any = None) -> None:
        self.pause(0.6)  # web views paint in their own time
        (widget or self.mw).grab().save(str(path))

    def _visible(self, class_name: str) -> list[Any]:
        windows = self.mw.app.topLevelWidgets()
        return [w for w in windows if type(w).__name__ == class_name and w.isVisible()]

    def _choose_file(self, path: str) -> None:
        dialog = self.window(QFileDialog.__name__)
        name = dialog.findChild(QLineEdit, "fileNameEdit")
        name.setText(path)
        QTest.keyClick(name, Qt.Key.Key_Return)  # type: ignore[call-overload]


def unmarked(label: str) -> str:
    return label.replace("\u2068", "").replace("\u2069", "")
