"""Seconds for each feature through each interface, on a small and a large collection.

They have FSRS on, and are made from other logs than the collection of `footprint` and `in_anki`.
"""

from __future__ import annotations

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, redirect_stdout
from dataclasses import replace
from functools import partial
from pathlib import Path

from anki.collection import Collection

from memaid.api import Scheduler
from memaid.cli.package import build
from memaid.collection.fsrs_optimiser import optimise
from memaid.collection.private_api import scheduling_states
from memaid.scheduler.history.days import DAY_MS, now_ms

from bench.collections_from_logs import build_collection, pooled, switch_fsrs_on
from bench.speed import seconds
from harness.anki_driver import Driver
from harness.phone import PhoneCard, running_phone
from harness.real_anki import RealAnki
from pretrain.logs import log_paths, read_learner

_SIZES = ((10_000, 1000), (1_000_000, 100_000))  # log rows and cards
_A_DAYS_CARDS = 200
_CARDS_A_MINUTE = 80  # in the collection, for each of Plan's minutes a day
Times = Iterator[tuple[str, float]]


def in_anki(anki: Driver, folder: str) -> dict[str, float]:
    anki.learnt()
    session = anki.session
    times = {}

    def timed(name: str, start: Callable[[], object], is_done: Callable[[], object]) -> None:
        began = time.perf_counter()
        start()
        anki.wait(is_done, name, 300)
        times[f"Anki: {name}"] = time.perf_counter() - began
        anki.learnt()

    def is_idle() -> bool:
        return bool(session.learning.worker.is_idle)

    def dialog(menu: str, name: str) -> None:
        timed(menu, partial(anki.menu, menu), lambda: anki.window(name) and is_idle())
        anki.window(name).reject()

    dialog("Settings", "SettingsDialog")
    dialog("Study Extra", "ExtraDialog")
    dialog("Hand Back to Anki", "HandBackDialog")
    timed("Plan", partial(anki.menu, "Plan"), lambda: anki.window("PlanWindow").shown)
    plan = anki.window("PlanWindow")
    minutes = partial(plan.controls.minutes.setValue, anki.col.card_count() // _CARDS_A_MINUTE)
    timed("Plan, other minutes", minutes, lambda: plan.shown)
    timed("Plan, with Reschedule", plan.controls.reschedule.click, lambda: plan.shown)
    plan.reject()
    whole = "document.querySelectorAll('section:has(p)').length >= 8"
    timed(
        "the whole Report",
        partial(anki.menu, "Report"),
        lambda: anki.js(anki.window("ReportWindow").web, whole),
    )
    anki.window("ReportWindow").reject()
    samples = Path(folder, "samples.csv")
    timed("Export Samples", partial(anki.menu, "Export Samples", file=samples), samples.exists)
    script = Path(anki.col.media.dir(), "_memaid.js")
    phones_on = partial(session.save, replace(session.settings, phones=True))
    timed("the file for phones", phones_on, script.exists)
    shutil.copy(script, folder)
    return times


def command_line(collection: Path) -> Times:
    output = ["--output", str(collection.with_name("output"))]
    for command in (["train", *output], ["intervals"], ["predict"], ["plan"], ["report", *output]):
        program = [str(Path(sys.executable).with_name("memaid")), *command, str(collection)]
        run = partial(subprocess.run, program, check=True, stdout=subprocess.DEVNULL)
        yield f"`memaid {command[0]}`", seconds(run)


def python(collection: Path, cards: list[int]) -> Times:
    began = time.perf_counter()
    scheduler = Scheduler.from_collection(collection)
    yield "Python: `from_collection`", time.perf_counter() - began
    yield "Python: the first `learn`", seconds(scheduler.learn)

    def study(day: int) -> None:
        due = cards[day :: len(cards) // _A_DAYS_CARDS]
        at = now_ms() + day * DAY_MS
        scheduler.answer(due, at, 3, scheduler.intervals(due, at)[:, 2])
        scheduler.learn()

    days = [seconds(partial(study, day)) for day in range(20)]
    yield f"Python: a day of {_A_DAYS_CARDS} cards, with `learn`", statistics.mean(days)
    at = now_ms() + 30 * DAY_MS
    yield "Python: `intervals` of all cards", seconds(partial(scheduler.intervals, cards, at))


def phone(script: Path) -> Times:
    with running_phone(script) as node:
        times = [seconds(partial(node.show, PhoneCard(1, "Default"), now_ms())) for _ in range(99)]
    yield "Phone: the first card, with Node's start", times[0]
    yield "Phone: a later card", statistics.median(times)


def peers(col: Collection) -> Times:
    yield "FSRS: Optimize", seconds(partial(optimise, col))
    cards = col.find_cards("")
    yield (
        "FSRS: intervals of all cards",
        seconds(lambda: all(scheduling_states(col, card) for card in cards)),
    )


def measure(collection: Path, addon: Path) -> dict[str, float]:
    with closing(Collection(str(collection))) as col:
        switch_fsrs_on(col)
        cards: list[int] = list(col.find_cards(""))
    anki = RealAnki.installed(collection.with_name("base"), addon)
    anki.timeout = 900
    shutil.copyfile(collection, anki.collection)
    times: dict[str, float] = anki.run(in_anki, collection.parent)
    times.update(command_line(collection))
    times.update(python(collection, cards))
    times.update(phone(collection.with_name("_memaid.js")))
    with redirect_stdout(None), closing(Collection(str(collection))) as col:
        times.update(peers(col))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", type=Path)
    snapshots = [read_learner(log) for log in log_paths(parser.parse_args().logs)[5:]]
    columns = []
    for rows, cards in _SIZES:
        with tempfile.TemporaryDirectory() as folder:
            build(addon := Path(folder, "memaid.ankiaddon"), {})
            build_collection(pooled(snapshots, rows, cards), path := Path(folder, "c.anki2"))
            columns.append(measure(path, addon))
    print("| |", " | ".join(f"{rows:,} rows" for rows, _ in _SIZES), "|\n|---|---|---|")
    for name in columns[0]:
        print(f"| {name} |", " | ".join(f"{times[name]:.2g}" for times in columns), "|")


if __name__ == "__main__":
    main()
