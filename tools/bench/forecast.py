"""Backtests the report's forecast on real logs.

Each log is cut in the middle, or a year before its end. The forecast is made from the part
before the cut, and its daily means are compared with what the person then did. These people
used other schedulers, so the desired retention is set to the recall of their last 1,000 reviews.
The forecast assumes daily study, so those who studied on most days are also summed up apart.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from memaid.scheduler.history.answers import History
from memaid.scheduler.history.cards import Cards
from memaid.scheduler.history.reading import read_history
from memaid.scheduler.history.trends import Trends
from memaid.scheduler.intervals.calibrated_policy import CalibratedPolicy
from memaid.scheduler.networks.calibrated.network import Calibrated
from memaid.scheduler.settings import RETENTION_RANGE, Settings
from memaid.scheduler.simulation.forecast import forecast, recent_new_cards_a_day
from memaid.scheduler.table import Floats, pick

from pretrain.logs import read_learner
from pretrain.rotate import logs_and_starts, read_start


def backtest(start: Calibrated, history: History) -> tuple[float, Floats, Floats]:
    """The share of days with study; and reviews and minutes a day, real and forecast."""
    answers = history.answers
    days = min(int(np.ptp(answers.day)) // 2, 365)
    today = int(answers.day.max()) + 1 - days
    past = History.of(answers[answers.day < today])
    future = answers[answers.day >= today]
    real = np.array([future.is_test.sum(), future.seconds.clip(0, 600).sum() / 60]) / days

    ids = np.unique(answers.card)
    rows = past.last_row_of(ids)
    interval = np.where(rows < 0, 0, np.maximum(pick(past.answers.given, rows), 1))
    cards = replace(
        Cards.unseen(ids, 0.9),
        deck=answers.deck[answers.card.searchsorted(ids)],
        is_new=rows < 0,
        in_review=rows >= 0,
        interval=interval,
        due=pick(past.answers.day, rows) + interval,
    )
    tests = past.answers[past.answers.is_test]
    retention = float(np.clip(tests.passed[np.argsort(tests.id)[-1000:]].mean(), *RETENTION_RANGE))
    network = start.trained(past, Settings(), start=start)
    policy = CalibratedPolicy(network, Settings(), Trends.of(past.answers))
    new_cards_a_day = recent_new_cards_a_day(past.answers, today)
    year = forecast(
        policy,
        network,
        past,
        cards,
        today=today,
        retentions=[retention],
        new_cards_a_day=new_cards_a_day,
        days=days,
    )
    return (
        len(np.unique(future.day)) / days,
        real,
        np.array([year.reviews.mean(), year.minutes.mean()]),
    )


def main() -> None:
    logs, starts = logs_and_starts(__doc__)
    results = [
        backtest(read_start(starts, log), read_history(read_learner(log), Settings()))
        for log in logs
    ]
    attendance, real, predicted = map(np.array, zip(*results, strict=True))
    for log, (share, *figures) in zip(logs, results, strict=True):
        print(
            log.name, f"studied on {share:.0%} of days; real and forecast:", *np.round(figures, 1)
        )
    errors = predicted / np.where(real > 0, real, np.nan) - 1
    for group, members in (("most days", attendance > 0.5), ("all", attendance > 0)):
        for what, error in zip(("reviews", "minutes"), errors[members].T, strict=True):
            print(
                f"{group}, {what}: {np.sum(~np.isnan(error))} logs, "
                f"median error {np.nanmedian(abs(error)):.0%}, bias {np.nanmedian(error):+.0%}, "
                f"range {np.nanmin(error):+.0%} to {np.nanmax(error):+.0%}"
            )


if __name__ == "__main__":
    main()
