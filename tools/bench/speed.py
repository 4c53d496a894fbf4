"""Training beside Anki's Optimize on the same collection, and the time for a card's intervals.

Training is timed from the open collection, so it includes reading the log and writing the files.
Each size runs in a fresh process, whose peak memory is shown.
"""

from __future__ import annotations

import argparse
import gc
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

from memaid.collection.answering import decide
from memaid.collection.cards import read_card
from memaid.collection.fsrs_optimiser import insert_rows, optimise
from memaid.collection.review_log import read_card_log, read_snapshot
from memaid.collection.sql import database
from memaid.learning.profile import Profile
from memaid.learning.profile_files import ProfileFiles
from memaid.scheduler.history.cards import Cards, CardsToday
from memaid.scheduler.history.log import Log, Snapshot
from memaid.scheduler.history.reading import read_history
from memaid.scheduler.model import Model
from memaid.scheduler.settings import NETWORKS, Settings

from bench.collections_from_logs import build_collection, pooled
from pretrain.logs import ROLLOVER_HOUR, log_paths, read_learner

_A_DAYS_ANSWERS = 2000  # enough that an update is due


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def card_milliseconds(col: Collection, cards: list[int], model: Model) -> str:
    """From a card's log rows to its four intervals; and with Anki's reads and the choice of day."""
    today = model.today()

    def four_intervals(card: Cards, log: Log) -> None:
        history = read_history(Snapshot(log, card.id, card.deck, ROLLOVER_HOUR), model.settings)
        model.intervals(card, history, CardsToday.of(card, history, today))

    read = [(read_card(col, c, model.settings, today), read_card_log(col, c)) for c in cards]
    alone = statistics.median(seconds(partial(four_intervals, *card)) for card in read)
    whole = statistics.median(seconds(partial(decide, col, c, model)) for c in cards)
    return f"{1000 * alone:.2f} ms ({1000 * whole:.2f})"


def measure(path: Path) -> str:
    with redirect_stdout(None), closing(Collection(str(path))) as col:
        latest = read_snapshot(col).log[-_A_DAYS_ANSWERS:].to_rows()

        def learn(profile: Profile) -> None:
            profile.follow(col, Settings())
            profile.train()

        first = []
        update = []
        for run in range(3):
            database(col).execute("delete from revlog where id >= ?", int(latest[0, 0]))
            profile = Profile(ProfileFiles(path.with_name(f"{path.stem}-{run}"), print))
            gc.collect()  # the last run's profile is in a cycle, and would count in the peak
            first.append(seconds(partial(learn, profile)))
            insert_rows(col, "revlog values (?,?,0,?,?,?,?,?,?)", latest)
            update.append(seconds(partial(learn, profile)))
        model = profile.follow(col, Settings())
        assert model.predictor.record.until == latest[-1, 0]
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000

        cards = np.random.default_rng(0).choice(col.find_cards(""), 1000).tolist()
        per_card = [
            card_milliseconds(col, cards, replace(model, settings=Settings(network=kind)))
            for kind in NETWORKS
        ]
        anki = statistics.median(seconds(lambda: optimise(col)) for _ in range(3))
    ours = " | ".join(
        f"{t:.2f} s ({t / anki:.1f}×)" for t in map(statistics.median, (first, update))
    )
    return (
        f"| {profile.follower.samples.count:,} | {anki:.2f} s | {ours} | {megabytes:.0f} MB | "
        f"{' | '.join(per_card)} |"
    )


def prepare(logs: Path, rows: int, path: Path) -> None:
    build_collection(pooled([read_learner(log) for log in log_paths(logs)], rows), path)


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
