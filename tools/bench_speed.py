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
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from anki.collection import Collection
from collections_from_logs import build_collection, pooled
from logs import log_paths, read_snapshot

from memaid.collection.answering import decide
from memaid.collection.fsrs_optimiser import insert_rows, optimise
from memaid.collection.learner import Learner
from memaid.collection.profile_files import ProfileFiles
from memaid.collection.review_log import read_snapshot as read_collection
from memaid.collection.sql import database
from memaid.scheduler.errors import no_progress
from memaid.scheduler.settings import NETWORKS, Settings

_A_DAYS_ANSWERS = 2000  # enough that an update is due


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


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

        cards, per_card = np.random.default_rng(0).choice(col.find_cards(""), 1000).tolist(), []
        for kind in NETWORKS:
            planner = knowledge.planner(replace(Settings(), network=kind))
            ask = partial(decide, col, planner=planner, rollover_hour=4, decks_by_preset={})
            per_card.append(1000 * statistics.median(seconds(partial(ask, card)) for card in cards))
        anki = statistics.median(seconds(lambda: optimise(col)) for _ in range(3))
    ours = " | ".join(
        f"{t:.2f} s ({t / anki:.1f}×)" for t in map(statistics.median, (first, update))
    )
    return (
        f"| {len(learner.log):,} | {anki:.2f} s | {ours} | {megabytes:.0f} MB | {per_card[0]:.2f} "
        f"/ {per_card[1]:.2f} ms |"
    )


def prepare(logs: Path, rows: int, path: Path) -> None:
    build_collection(pooled([read_snapshot(log) for log in log_paths(logs)], rows), path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", type=Path)
    logs = parser.parse_args().logs
    print(
        "| Answers | Anki's Optimize | First training | Update | Memory | Four intervals, "
        "calibrated / classic |"
    )
    print("|---" * 6 + "|")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        for rows in (100_000, 1_000_000):
            pool.submit(prepare, logs, rows, path := Path(folder, f"{rows}.anki2")).result()
            print(pool.submit(measure, path).result(), flush=True)


if __name__ == "__main__":
    main()
