"""Log loss beside FSRS on real logs.

Each learner's reviews are cut into six blocks in time order. Blocks 2 to 6 are predicted, each
by models trained on all that came before it. "Cold" is with no training on the learner.
"""

from __future__ import annotations

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from memaid.collection.fsrs_optimiser import optimise_on
from memaid.scheduler.evaluation import fsrs
from memaid.scheduler.history.answers import History
from memaid.scheduler.history.reading import read_history
from memaid.scheduler.history.trends import Trends
from memaid.scheduler.networks.calibrated.likelihood import log_loss
from memaid.scheduler.settings import Settings

from pretrain.logs import ROLLOVER_HOUR, read_learner
from pretrain.rotate import logs_and_starts, read_start

BLOCKS = 6


def losses(starts: Path, log: Path) -> list[float]:
    """MemAid, FSRS, and both again cold."""
    start = read_start(starts, log)
    history = read_history(read_learner(log), Settings())
    answers = history.answers
    trends = Trends.of(history.answers)
    tests = np.flatnonzero(answers.is_test)
    tests = tests[answers.interval[history.start_of(tests)] == 0]  # FSRS needs a card's whole log
    scored = []
    for block in np.array_split(tests[np.argsort(answers.id[tests])], BLOCKS)[1:]:
        past = History.of(answers[answers.id < answers.id[block[0]]])
        rows = np.sort(block)
        chances = [
            start.trained(past, Settings(), start=start).predict(history, rows, trends),
            fsrs.predict(optimise_on(past, ROLLOVER_HOUR), history)[rows],
            start.predict(history, rows, trends),
            fsrs.predict(fsrs.DEFAULT_PARAMETERS, history)[rows],
        ]
        scored.append(log_loss(np.array(chances), answers.passed[rows]))
    return list(np.hstack(scored).mean(axis=1))


def main() -> None:
    logs, starts = logs_and_starts(__doc__)
    with ProcessPoolExecutor() as pool:
        table = np.array(list(pool.map(partial(losses, starts), logs)))
    print("| Learner | MemAid | FSRS | Ratio | Cold ratio |\n|---|---|---|---|---|")
    names = [log.name.split(".")[0] for log in logs]
    for name, (ours, theirs, cold, their_cold) in zip(
        [*names, "Mean"], [*table, table.mean(0)], strict=True
    ):
        print(
            f"| {name} | {ours:.4f} | {theirs:.4f} | {ours / theirs:.4f} | "
            f"{cold / their_cold:.3f} |"
        )
    print(f"MemAid is better on {np.sum(table[:, 0] < table[:, 1])} of {len(logs)}.")


if __name__ == "__main__":
    main()
