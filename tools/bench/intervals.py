"""Are the intervals believable? For each learner, after training, at 90% retention.

A new card is answered Good eight times, on time. The other columns take the learner's real cards
with intervals of 7 to 1,000 days, on their due day, beside optimised FSRS.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from memaid.collection.fsrs_optimiser import optimise_on
from memaid.learning.held_samples import HeldSamples
from memaid.learning.trainer import Trainer
from memaid.scheduler.evaluation.fsrs import Fsrs
from memaid.scheduler.grades import GOOD
from memaid.scheduler.history.answers import History
from memaid.scheduler.history.cards import Cards
from memaid.scheduler.history.reading import read_history
from memaid.scheduler.networks.calibrated.network import Calibrated
from memaid.scheduler.settings import Settings
from memaid.scheduler.simulation.preview import good_run
from memaid.scheduler.table import Ints

from pretrain.logs import ROLLOVER_HOUR, read_learner
from pretrain.rotate import logs_and_starts, read_start


def crowded_or_collapsed(days: Ints, interval: Ints) -> str:
    again, hard, good, easy = days.T
    odd = (hard > 0.9 * good) | (easy < 1.1 * good) | (good > 3 * hard)
    return f"{np.mean(odd | (hard < interval / 2) | (again > 0.6 * interval)):.0%}"


def row_for(start: Calibrated, history: History) -> list[str]:
    answers = history.answers
    samples = HeldSamples(history, Settings(), ROLLOVER_HOUR)
    (trainer := Trainer([start])).train(samples)
    model = trainer.model(samples)
    today = int(answers.day.max()) + 1
    policy = model.policy
    network = model.predictor
    run = good_run(policy, network, today=today, retention=0.9, days=8)

    rows = history.last_rows
    rows = rows[(answers.given[rows] >= 7) & (answers.given[rows] <= 1000)]
    last = answers[rows]
    memory = network.remember(history, rows, model.trends)
    interval = last.given
    due = replace(last.after(last.grade, interval, last.seconds).on(today), gap=interval)
    ours, strict = (policy.intervals(memory, due, Cards.unseen(rows, r)).days for r in (0.9, 0.95))
    afters = [network.answer(memory, due, 0 * rows + grade, model.trends) for grade in (3, 4, 5)]
    recall = [
        [network.recall(a, days) for a in afters]
        for days in (0 * rows + 1, interval, 10 * interval)
    ]

    fsrs = Fsrs(optimise_on(history, ROLLOVER_HOUR), len(history.starts))
    fsrs.follow(history)
    theirs = fsrs.intervals(history.starts.searchsorted(history.start_of(rows)), interval, 0.9)
    return [
        f"{answers.passed[answers.is_test].mean():.0%}",
        " ".join(map(str, run.days[:, GOOD])),
        f"{np.median(ours[:, GOOD] / interval):.2f} ({np.median(theirs[:, GOOD] / interval):.2f})",
        f"{crowded_or_collapsed(ours, interval)} ({crowded_or_collapsed(theirs, interval)})",
        f"{np.median(strict[:, GOOD] / ours[:, GOOD]):.2f}",
        f"{np.all(np.diff(recall, axis=1) >= 0, axis=(0, 1)).mean():.1%}",
    ]


def main() -> None:
    logs, starts = logs_and_starts(__doc__)
    print(
        "| Learner | Recall | Eight Goods, days | Growth (FSRS) | Odd (FSRS) | At 95% | Ordered |"
    )
    print("|---" * 7 + "|")
    for log in logs:
        cells = row_for(read_start(starts, log), read_history(read_learner(log), Settings()))
        print("|", " | ".join([log.name.split(".")[0].removeprefix("learner-"), *cells]), "|")


if __name__ == "__main__":
    main()
