"""Scale, measured in real Anki: the longest pause of the interface, and times beside Anki's own.

A timer ticks every 5 ms on the main thread, and a pause is the longest gap between two ticks.
Each phase also runs in an Anki without the add-on, whose own pauses MemAid cannot undercut.
"""

from __future__ import annotations

import argparse
import json
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from PyQt6.QtCore import QTimer

from bench.collections_from_logs import build_collection, pooled, switch_fsrs_on
from harness.anki_driver import Driver
from harness.real_anki import ADDON, RealAnki
from harness.sync_server import Device, running_server
from pretrain.logs import log_paths, read_learner

# Two add-ons whose names sort around MemAid's, so that Anki loads them just before and after.
_STOPWATCH = """
import sys, time
marks = sys.modules.setdefault("marks", [])
marks.append(time.perf_counter())
"""


class Stopwatch:
    def __init__(self) -> None:
        self.results: dict[str, float] = {}

    @contextmanager
    def phase(self, name: str) -> Iterator[None]:
        ticks = [time.perf_counter()]
        timer = QTimer()
        timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
        timer.start(5)
        yield
        timer.stop()
        ticks.append(time.perf_counter())
        self.results[f"{name}: longest pause, ms"] = 1000 * max(
            map(float.__sub__, ticks[1:], ticks)
        )
        self.results[f"{name}: s"] = ticks[-1] - ticks[0]


def _rest(anki: Driver) -> None:
    if ADDON in sys.modules:
        anki.learnt()
    else:
        anki.pause(2)


def _keep_training(anki: Driver) -> None:
    if ADDON in sys.modules and anki.session.learning.worker.is_idle:
        grade = (
            1 - anki.session.settings.button_grades[0]
        )  # a new mapping, so learning starts afresh
        anki.session.save(anki.session.settings.overridden({"button_grades": {"again": grade}}))


def daily_use(anki: Driver, url: str, phone_path: str) -> dict[str, float]:
    watch = Stopwatch()
    mw = anki.mw
    marks: Any = sys.modules["marks"]
    watch.results["loading the add-on, ms"] = 1000 * (marks[1] - marks[0])
    with watch.phase("after start-up"):
        _rest(anki)
    anki.study("Default")
    anki.show_answer()
    anki.answer(3)  # Anki's own first answer is slow
    with watch.phase("40 answers during training"):
        for _ in range(40):
            _keep_training(anki)
            anki.show_answer()
            anki.answer(3)
    mw.moveToState("deckBrowser")
    _rest(anki)

    desktop = Device(anki.col, url)
    phone = Device(phone_path, url)
    desktop.full_sync(upload=True)
    phone.full_sync(upload=False)
    phone.col.sched.set_due_date(phone.col.find_cards("")[:200], "3")
    phone.sync()
    phone.col.close()
    mw.pm.set_sync_key(desktop.auth.hkey)
    mw.pm.set_custom_sync_url(url)
    with watch.phase("a sync"):
        mw.on_sync_button_clicked()
        _rest(anki)
    mw.pm.clear_sync_auth()
    return watch.results


def rescheduling(anki: Driver) -> dict[str, float]:
    watch = Stopwatch()
    col = anki.col
    anki.learnt()
    with watch.phase("Plan with Reschedule, preview"):
        anki.menu("Plan")
        dialog = anki.window("PlanWindow")
        dialog.controls.reschedule.click()
        anki.wait(dialog.confirm.isEnabled, "the preview", 300)
    with watch.phase("Plan with Reschedule, backup and writing"):
        dialog.confirm.click()
        anki.settle()
    watch.results["cards moved"] = col.db.scalar(
        "select count() from cards where data like '%memaid%'"
    )
    anki.mw.undo()
    anki.learnt()

    began = time.perf_counter()
    switch_fsrs_on(col, reschedule=True)
    watch.results["Anki's FSRS reschedule: s"] = time.perf_counter() - began
    watch.results["cards moved by Anki"] = col.db.scalar(
        "select count() from revlog where type = 5"
    )
    return watch.results


def searching(anki: Driver) -> dict[str, float]:
    import aqt
    from aqt.qt import Qt

    watch = Stopwatch()
    anki.learnt()

    def search(name: str) -> None:
        with watch.phase(name):
            browser.search_for("memaid:recall<0.8")
            anki.wait(lambda: not anki.hooks._search._waiting and browser.table.len(), name)

    browser = aqt.dialogs.open("Browser", anki.mw)
    search("search, as the Browser opens")
    browser.table._on_column_toggled(True, "memaid_recall")
    column = browser.table._model.active_column_index("memaid_recall")
    browser.table._on_sort_column_changed(column, Qt.SortOrder.AscendingOrder)
    anki.learnt()
    search("search and sort")
    anki.col.sched.set_due_date(anki.col.find_cards("is:review")[:1], "3")
    anki.session.after_operation()
    search("search and sort, after an edit")
    browser.close()
    anki.settle()
    return watch.results


def report(anki: Driver) -> dict[str, float]:
    watch = Stopwatch()
    anki.learnt()
    with watch.phase("report, window open"):
        anki.menu("Report")
        window = anki.window("ReportWindow")
    for name, sections in (
        ("report, then quick parts", 4),
        ("report, then advice", 6),
        ("report, then the rest", 8),
    ):
        done = f"document.querySelectorAll('section:has(p)').length >= {sections}"
        with watch.phase(name):
            anki.wait(lambda: anki.js(window.web, done), name)  # noqa: B023
    return watch.results


def close(anki: Driver, during_training: bool) -> float:
    anki.learnt()
    if during_training:
        _keep_training(anki)
        anki.pause(0.5)
        assert not anki.session.learning.worker.is_idle
    return time.time()


def main() -> None:
    from memaid.cli.package import build

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", type=Path)
    snapshots = [read_learner(log) for log in log_paths(parser.parse_args().logs)]
    with tempfile.TemporaryDirectory() as scratch, running_server(Path(scratch, "server")) as url:
        large, medium, addon = (
            Path(scratch, n) for n in ("large.anki2", "medium.anki2", "m.ankiaddon")
        )
        build_collection(pooled(snapshots[:5], 1_000_000, 100_000), large)
        build_collection(pooled(snapshots, 100_000), medium)
        build(addon, {})

        def fresh(name: str, collection: Path) -> RealAnki:
            anki = RealAnki.installed(Path(scratch, name), addon)
            anki.timeout = 600
            shutil.copyfile(collection, anki.collection)
            for neighbour in ("a_before", "z_after"):
                anki.addon_folder.with_name(neighbour).mkdir()
                (anki.addon_folder.with_name(neighbour) / "__init__.py").write_text(_STOPWATCH)
            return anki

        def show(title: str, results: dict[str, float]) -> None:
            print(
                title,
                json.dumps({k: round(v, 2) for k, v in results.items()}, indent=2),
                flush=True,
            )

        plain = fresh("plain", large)
        anki = fresh("memaid", large)
        shutil.rmtree(plain.addon_folder)
        show("Without MemAid", plain.run(daily_use, url, Path(scratch, "phone-1.anki2")))
        show("With MemAid", anki.run(daily_use, url, Path(scratch, "phone-2.anki2")))
        for title, busy in (("Closing at rest", False), ("Closing during training", True)):
            began = anki.run(close, busy)
            show(title, {"s": time.time() - began})
        show("The Browser", anki.run(searching))
        show("Rescheduling", anki.run(rescheduling))
        show("100,000 answers", fresh("report", medium).run(report))


if __name__ == "__main__":
    main()
