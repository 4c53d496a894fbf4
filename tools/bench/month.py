"""A month of study in real Anki, with the clock moved on each day, against the minutes set.

A log's owner gives their minutes in Plan, ticks Reschedule and applies. They have 2,000 unseen
cards, and their decks' limits are out of the way. Each day they click Mend the Plan if it is
offered, and answer all that Anki shows. FSRS, fitted to their log, says what they recall. Their
first answers, steps and answer times are drawn from the log.
"""

from __future__ import annotations

import argparse
import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from anki.collection import AddNoteRequest, Collection
from anki.decks import DeckId

from memaid.cli.package import build
from memaid.collection.fsrs_optimiser import optimise_on
from memaid.scheduler.grades import AGAIN
from memaid.scheduler.history.answers import Answers
from memaid.scheduler.history.decks import HIGHEST_LIMIT
from memaid.scheduler.history.reading import read_history
from memaid.scheduler.settings import Settings

from bench.collections_from_logs import build_collection
from harness.anki_driver import Driver
from harness.clock import later_clock
from harness.real_anki import RealAnki
from pretrain.logs import ROLLOVER_HOUR, read_learner

_UNSEEN = 2000
_HABITS = 1000  # the latest answers of each kind
_LONGEST_ANSWER = 60  # seconds, as Anki counts them
_ALLOWED = 1.2

Habits = dict[str, list[tuple[int, float]]]


def habits_of(answers: Answers) -> Habits:
    """By kind of answer, buttons from 1 to 4 with their seconds."""
    answers = answers[answers.id.argsort()]
    passed = answers.button != AGAIN
    kinds = {
        "new": answers.is_first_sight,
        "step": ~answers.first & ~answers.follows,
        "passed": answers.is_test & passed,
        "failed": answers.is_test & ~passed,
    }
    pairs = np.column_stack([answers.button + 1, answers.seconds.clip(0, _LONGEST_ANSWER)])
    return {
        kind: [(int(button), seconds) for button, seconds in pairs[rows][-_HABITS:].tolist()]
        for kind, rows in kinds.items()
    }


def set_minutes(anki: Driver, minutes: int) -> None:
    anki.learnt()
    anki.menu("Plan")
    window = anki.window("PlanWindow")
    window.controls.minutes.setValue(minutes)
    window.controls.reschedule.click()
    anki.previewed(window, "Cards known in a year")
    window.confirm.click()
    anki.learnt()


def _recall_today(anki: Driver, parameters: list[float]) -> dict[int, float]:
    model = anki.session.model
    cards = anki.module("collection.cards").read_scheduled_cards(anki.col, model)
    snapshot = anki.module("collection.review_log").read_snapshot(anki.col)
    history = anki.module("scheduler.history.reading").read_history(snapshot, model.settings)
    fsrs = anki.module("scheduler.simulation.fsrs_tracker").FsrsTracker.of(
        np.tile(parameters, (len(cards), 1)),
        history,
        cards,
        today=model.today(),
        passing=model.policy.grading.passing,
    )
    recall = fsrs.recall_on(np.arange(len(cards)), model.today())
    return dict(zip(cards.id.tolist(), recall.tolist(), strict=True))


def a_day(anki: Driver, parameters: list[float], habits: Habits, seed: int) -> dict[str, Any]:
    mw = anki.mw
    anki.focus()
    anki.learnt()
    if mended := anki.session.day_plan.line.needs_mending:
        anki.press(mw.web, "Mend the Plan")
        anki.wait(lambda: "Plan" in anki.col.undo_status().undo, "the mend")
        anki.learnt()
    line = " ".join(anki.session.day_plan.line.sentences)
    recall = _recall_today(anki, parameters)
    random = np.random.default_rng(seed)
    anki.study("Default")
    new_cards = 0
    while mw.state == "review":
        card = mw.reviewer.card
        chance = recall.pop(card.id, None)
        kind = "step" if chance is None else "passed" if random.random() < chance else "failed"
        if not card.type:
            kind = "new"
            new_cards += 1
        button, seconds = habits[kind][random.integers(len(habits[kind]))]
        anki.show_answer()
        mw.reviewer.card.timer_started = time.time() - seconds
        anki.key(str(button))
        anki.wait(lambda: mw.state != "review" or mw.reviewer.card is not card, "the next card")  # noqa: B023
    minutes = anki.module("collection.study_time").seconds_studied_today(anki.col) / 60
    return {"minutes": minutes, "new_cards": new_cards, "mended": mended, "line": line}


def _prepare(path: Path) -> None:
    with closing(Collection(str(path))) as col:
        basic = col.models.by_name("Basic")
        assert basic
        notes = [col.new_note(basic) for _ in range(_UNSEEN)]
        for number, note in enumerate(notes):
            note.fields[0] = f"Unseen {number}"
        col.add_notes([AddNoteRequest(note, DeckId(1)) for note in notes])
        preset = col.decks.all_config()[0]
        preset["new"]["perDay"] = preset["rev"]["perDay"] = HIGHEST_LIMIT
        col.decks.update_config(preset)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=Path)
    parser.add_argument("--minutes", type=int, default=15)
    parser.add_argument("--days", type=int, default=30)
    options = parser.parse_args()
    snapshot = read_learner(options.log)
    history = read_history(snapshot, Settings())
    parameters = optimise_on(history, ROLLOVER_HOUR)
    habits = habits_of(history.answers)
    days = []
    with tempfile.TemporaryDirectory() as folder:
        build(addon := Path(folder, "memaid.ankiaddon"), {})
        anki = RealAnki.installed(Path(folder, "base"), addon)
        anki.timeout = 900
        build_collection(snapshot, anki.collection)
        _prepare(anki.collection)
        anki.run(set_minutes, options.minutes)
        for day in range(options.days):
            anki.variables = later_clock(day)
            days.append(it := anki.run(a_day, parameters, habits, day))
            print(f"Day {day + 1}: {it['minutes']:.1f} minutes. {it['line']}", flush=True)
    used = np.array([day["minutes"] for day in days]) / options.minutes
    print(f"| Log | Minutes | Days within {_ALLOWED} | Mean | Fullest | New cards | Mends |")
    print("|---" * 7 + "|")
    print(
        f"| {options.log.name.partition('.')[0]} | {options.minutes} | "
        f"{np.sum(used <= _ALLOWED)} of {len(used)} | {used.mean():.2f} | {used.max():.2f} | "
        f"{sum(day['new_cards'] for day in days)} | {sum(day['mended'] for day in days)} |"
    )


if __name__ == "__main__":
    main()
