"""Seconds until Plan's preview follows a change, in real Anki, and the time for a card's buttons.

The logs are moved to end yesterday. Half the exams are on a deck, and half on a tag.
"""

from __future__ import annotations

import argparse
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from typing import NamedTuple

from anki.collection import Collection

from memaid.cli.package import build
from memaid.collection.sql import database
from memaid.scheduler.history.days import DAY_MS, now_ms
from memaid.scheduler.history.log import Snapshot

from bench.collections_from_logs import build_collection, pooled
from bench.in_anki import Stopwatch
from bench.speed import seconds
from harness.anki_driver import Driver
from harness.real_anki import RealAnki
from pretrain.logs import log_paths, read_learner

_ROWS_A_CARD = 10
_CARDS_A_MINUTE = 200  # of the minutes a day that are given
_SUBJECTS = 25  # top decks, and tags
_BUTTONS_TIMED = 200


class Size(NamedTuple):
    cards: int
    decks: int
    exams: int


_SIZES = (
    Size(10_000, 50, 2),
    Size(10_000, 1000, 25),
    Size(10_000, 2000, 50),
    Size(100_000, 50, 2),
    Size(100_000, 2000, 50),
)


def ending_yesterday(snapshot: Snapshot) -> Snapshot:
    days = (now_ms() - int(snapshot.log.id[-1])) // DAY_MS - 1
    return replace(snapshot, log=replace(snapshot.log, id=snapshot.log.id + days * DAY_MS))


def sort_into_subjects(col: Collection, decks: int) -> None:
    ids = [col.decks.id(f"Subject {n % _SUBJECTS}::Topic {n}") for n in range(decks)]
    cards = col.find_cards("")
    homes = [(ids[card % decks], card) for card in cards]
    database(col).executemany("update cards set did = ? where id = ?", homes)
    for subject in range(_SUBJECTS):
        notes = [note for note in col.find_notes("") if note // 7 % _SUBJECTS == subject]
        col.tags.bulk_add(notes, f"organ{subject}")


def in_anki(anki: Driver, exams: int) -> dict[str, float]:
    anki.learnt()
    col = anki.col
    minutes = col.card_count() // _CARDS_A_MINUTE
    scopes = [
        {"deck": col.decks.id(f"Subject {n // 2}")} if n % 2 else {"search": f"tag:organ{n // 2}"}
        for n in range(exams)
    ]
    dates = [str(date.today() + timedelta(21 + 3 * n)) for n in range(exams)]
    sittings = [
        it | {"date": day, "retention": 0.95} for it, day in zip(scopes, dates, strict=True)
    ]
    config = {"minutes_per_day": minutes, "exams": sittings}
    watch = Stopwatch()
    anki.focus()
    with watch.phase("line"):
        anki.session.save(anki.session.settings.overridden(config))
        is_drawn = "document.getElementById('memaid-plan')?.innerText.includes('Today')"
        anki.wait(lambda: anki.js(anki.mw.web, is_drawn), "the deck list's line", 300)
    anki.learnt()
    times = {"Deck list": watch.results["line: s"]}
    pauses = [watch.results["line: longest pause, ms"]]
    until_advice = []
    until_retentions = []

    def timed(name: str, change: Callable[[], object]) -> None:
        """The slowest of its kind counts."""
        began = time.perf_counter()
        with watch.phase(name):
            change()
            window = anki.window("PlanWindow")
            anki.wait(lambda: window.shown, name, 300)
        times[name] = max(times.get(name, 0), watch.results[f"{name}: s"])
        pauses.append(watch.results[f"{name}: longest pause, ms"])
        anki.wait(lambda: "Working out" not in str(window.shown.obstacles), name, 300)
        if name != "Opening":
            until_advice.append(time.perf_counter() - began)
        anki.wait(lambda: "Comparing" not in str(window.shown.choice), name, 300)
        until_retentions.append(time.perf_counter() - began)
        anki.learnt()

    timed("Opening", partial(anki.menu, "Plan"))
    window = anki.window("PlanWindow")
    controls = window.controls
    for share in (0.3, 0.6, 2, 0, 1):
        timed("Other minutes", partial(controls.minutes.setValue, round(share * minutes)))
    controls.exams.list.setCurrentRow(0)
    timed("An exam", partial(controls.exams.day.setDate, date.today() + timedelta(10)))
    timed("An exam", partial(controls.exams.retention.setValue, 98))
    timed("Days off", controls.days_off.add.click)
    timed("Reschedule", controls.reschedule.click)
    timed("Reschedule", controls.minutes.stepUp)
    times["With advice"] = max(until_advice)
    times["With retentions"] = max(until_retentions)
    window.reject()
    anki.learnt()
    model = anki.session.learning.profile.model
    decide = anki.module("collection.answering").decide
    cards = col.find_cards("")[:: col.card_count() // _BUTTONS_TIMED]
    each = [seconds(partial(decide, col, card, model)) for card in cards]
    times["A card's buttons"] = statistics.median(each)
    times["Longest pause"] = max(pauses) / 1000
    return times


def measure(size: Size, snapshots: list[Snapshot], folder: Path) -> dict[str, float]:
    build(addon := folder / "memaid.ankiaddon", {})
    log = pooled(snapshots, _ROWS_A_CARD * size.cards, size.cards)
    build_collection(log, path := folder / "c.anki2")
    with closing(Collection(str(path))) as col:
        sort_into_subjects(col, size.decks)
    anki = RealAnki.installed(folder / "base", addon)
    anki.timeout = 1800
    shutil.copyfile(path, anki.collection)
    times: dict[str, float] = anki.run(in_anki, size.exams)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", type=Path)
    logs = log_paths(parser.parse_args().logs)
    snapshots = [ending_yesterday(read_learner(log)) for log in logs]
    for row, size in enumerate(_SIZES):
        with tempfile.TemporaryDirectory() as folder:
            times = measure(size, snapshots, Path(folder))
        if not row:
            print("| Cards | Decks | Exams |", " | ".join(times), "|")
            print("|---" * (len(size) + len(times)) + "|")
        cells = [*(f"{count:,}" for count in size), *(f"{it:.2g}" for it in times.values())]
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
