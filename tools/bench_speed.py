"""Training beside Anki's Optimize on the same collection, and the time for a card's intervals.

Training is timed from the open collection, so it includes reading the log and writing the files.
Each size runs in a fresh process, whose peak memory is shown.
"""

from __future__ import annotations

import argparse
import resource
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, redirect_stdout
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from anki.collection import Collection
from collections_from_logs import build_collection, pooled
from logs import ROLLOVER_HOUR, log_paths, read_snapshot

from memaid.collection.answering import decide
from memaid.collection.cards import read_card
from memaid.collection.fsrs_optimiser import insert_rows, optimise
from memaid.collection.learner import Learner
from memaid.collection.profile_files import ProfileFiles
from memaid.collection.review_log import read_card_log
from memaid.collection.review_log import read_snapshot as read_collection
from memaid.collection.sql import database
from memaid.scheduler.errors import no_progress
from memaid.scheduler.history import History
from memaid.scheduler.log import Log, Snapshot
from memaid.scheduler.planner import Cards, Planner
from memaid.scheduler.settings import NETWORKS, Settings

_A_DAYS_ANSWERS = 2000  # enough that an update is due


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def card_milliseconds(col: Collection, cards: list[int], planner: Planner) -> str:
    """From a card's log rows to its four intervals; and with Anki's reads and the choice of day."""

    def four_intervals(card: Cards, log: Log) -> None:
        snapshot = Snapshot(log, card.id, card.deck, ROLLOVER_HOUR)
        planner.plan_today(card, History.read(snapshot, planner.settings))

    read = [
        (read_card(col, c, planner.settings, planner.today), read_card_log(col, c)) for c in cards
    ]
    alone = statistics.median(seconds(partial(four_intervals, *card)) for card in read)
    whole = statistics.median(
        seconds(partial(decide, col, c, planner, ROLLOVER_HOUR, {})) for c in cards
    )
    return f"{1000 * alone:.2f} ms ({1000 * whole:.2f})"


def measure(path: Path) -> str:
    with redirect_stdout(None), closing(Collection(str(path))) as col:
        latest = read_collection(col).log[-_A_DAYS_ANSWERS:].to_rows()

        def learn(learner: Learner) -> None:
            learner.follow(col, Settings())
            learner.train(lambda _afresh: no_progress)

        first, update = [], []
        for run in range(3):
            database(col).execute("delete from revlog where id >= ?", int(latest[0, 0]))
            learner = Learner(ProfileFiles(path.with_name(f"{path.stem}-{run}"), print))
            first.append(seconds(partial(learn, learner)))
            insert_rows(col, "revlog values (?,?,0,?,?,?,?,?,?)", latest)
            update.append(seconds(partial(learn, learner)))
        knowledge = learner.follow(col, Settings())
        assert knowledge.calibrated.learned.until == latest[-1, 0]
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000

        cards = np.random.default_rng(0).choice(col.find_cards(""), 1000).tolist()
        per_card = [
            card_milliseconds(col, cards, knowledge.planner(Settings(network=kind)))
            for kind in NETWORKS
        ]
        anki = statistics.median(seconds(lambda: optimise(col)) for _ in range(3))
    ours = " | ".join(
        f"{t:.2f} s ({t / anki:.1f}×)" for t in map(statistics.median, (first, update))
    )
    return (
        f"| {len(learner.log):,} | {anki:.2f} s | {ours} | {megabytes:.0f} MB | "
        f"{' | '.join(per_card)} |"
    )


def prepare(logs: Path, rows: int, path: Path) -> None:
    build_collection(pooled([read_snapshot(log) for log in log_paths(logs)], rows), path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", type=Path)
    logs = parser.parse_args().logs
    print(
        "| Answers | Anki's Optimize | First training | Update | Memory | Four intervals, "
        "calibrated | Classic |"
    )
    print("|---" * 7 + "|")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        for rows in (100_000, 1_000_000):
            pool.submit(prepare, logs, rows, path := Path(folder, f"{rows}.anki2")).result()
            print(pool.submit(measure, path).result(), flush=True)


if __name__ == "__main__":
    main()
