"""What MemAid adds to real Anki on a large collection: processor time and resident memory.

Each action is followed by the same pause with and without the add-on, so that its background
work counts. The figures are of Anki's own process, without its web views', and need Linux.
"""

from __future__ import annotations

import argparse
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from PyQt6.QtCore import QTimer

from harness.anki_driver import Driver
from harness.real_anki import ADDON, RealAnki

_REPEATS = 60


def megabytes(field: str = "VmRSS") -> float:
    status = dict(line.split(":") for line in Path("/proc/self/status").read_text().splitlines())
    return int(status[field].split()[0]) / 1000


def _milliseconds(anki: Driver, *steps: Callable[[], object]) -> float:
    began = time.process_time()
    for step in steps:
        step()
        anki.pause(0.12)
    if ADDON in sys.modules:
        anki.wait(lambda: anki.session.learning.worker.is_idle, "MemAid")
    return 1000 * (time.process_time() - began)


def study(anki: Driver, network: str) -> dict[str, float]:
    reviewer = anki.mw.reviewer
    has_memaid = ADDON in sys.modules
    if has_memaid:
        anki.learnt()
        anki.session.save(anki.session.settings.overridden({"network": network}))
        anki.learnt()
    anki.study("Default")

    def answer() -> float:
        return _milliseconds(anki, reviewer._showAnswer, lambda: reviewer._answerCard(3))

    def undo() -> float:
        answer()
        return _milliseconds(anki, anki.mw.undo)

    def flag() -> float:
        return _milliseconds(anki, lambda: reviewer.set_flag_on_current_card(1))

    answer()  # Anki's own first answer is slow
    results = {
        f"{action.__name__}, ms": statistics.mean(action() for _ in range(_REPEATS))
        for action in (answer, undo, flag)
    }
    results["memory while studying, MB"] = megabytes()
    anki.mw.moveToState("deckBrowser")
    if has_memaid:
        _report_and_reschedule(anki)
        anki.learnt()
    anki.pause(3)
    return results | {"memory at the end, MB": megabytes(), "peak, MB": megabytes("VmHWM")}


def _report_and_reschedule(anki: Driver) -> None:
    anki.menu("Report")
    report = anki.window("ReportWindow")
    done = "document.querySelectorAll('section:has(p)').length >= 8"
    anki.wait(lambda: anki.js(report.web, done), "the report", 300)
    _close(anki, report.reject)
    anki.menu("Plan")
    dialog = anki.window("PlanWindow")
    dialog.controls.reschedule.click()
    anki.wait(dialog.confirm.isEnabled, "the preview", 300)
    _close(anki, dialog.confirm.click)


def _close(anki: Driver, press: Callable[[], object]) -> None:
    """From the event loop, as a person does. Only then does Qt delete the window."""
    QTimer.singleShot(0, press)
    anki.pause(0.1)


def main() -> None:
    # Here, so that the Anki without MemAid loads no numpy.
    from memaid.cli.package import build

    from bench.collections_from_logs import build_collection, pooled
    from pretrain.logs import log_paths, read_learner

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", type=Path)
    snapshots = [read_learner(log) for log in log_paths(parser.parse_args().logs)[:5]]
    with tempfile.TemporaryDirectory() as scratch:
        build_collection(pooled(snapshots, 1_000_000, 100_000), large := Path(scratch, "l.anki2"))
        build(addon := Path(scratch, "memaid.ankiaddon"), {})
        for name in ("alone", "calibrated", "classic"):
            anki = RealAnki.installed(Path(scratch, name), addon)
            anki.timeout = 600
            shutil.copyfile(large, anki.collection)
            if name == "alone":
                shutil.rmtree(anki.addon_folder)
            print(
                name, {key: round(it, 1) for key, it in anki.run(study, name).items()}, flush=True
            )


if __name__ == "__main__":
    main()
