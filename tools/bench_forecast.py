"""Backtests the report's forecast on real logs.

Each log is cut in the middle, or a year before its end. The forecast is made from the part
before the cut, and its daily means are compared with what the person then did. These people
used other schedulers, so the desired retention is set to the recall of their last 1,000 reviews.
It is run as the report would, and again knowing how many new cards they went on to start.
"""

from __future__ import annotations

import numpy as np
from logs import read_snapshot
from rotate import logs_and_starts, read_start

from memaid.scheduler.calibrated.network import Calibrated
from memaid.scheduler.forecast import forecast, recent_new_cards_a_day
from memaid.scheduler.history import History
from memaid.scheduler.planner import Cards, Planner
from memaid.scheduler.settings import RETENTION_RANGE, Settings
from memaid.scheduler.table import Floats, pick
from memaid.scheduler.trends import Trends


def backtest(start: Calibrated, history: History) -> tuple[int, Floats, Floats]:
    """The days ahead; the real reviews and minutes a day; and those of the two forecasts."""
    answers = history.answers
    days = min(int(np.ptp(answers.day)) // 2, 365)
    today = int(answers.day.max()) + 1 - days
    past, future = History.of(answers[answers.day < today]), answers[answers.day >= today]
    real = np.array([future.is_test.sum(), future.seconds.clip(0, 600).sum() / 60]) / days

    ids = np.unique(answers.card)
    rows = past.last_row_of(ids)
    interval = np.where(rows < 0, 0, np.maximum(pick(past.answers.given, rows), 1))
    cards = Cards(
        id=ids,
        note=ids,
        deck=answers.deck[answers.card.searchsorted(ids)],
        is_new=rows < 0,
        in_review=rows >= 0,
        suspended=ids < 0,
        interval=interval,
        due=pick(past.answers.day, rows) + interval,
        answers=0 * ids,
        retention=0.0 * ids,
        maximum=0 * ids + 36500,
        preset=0 * ids,
        easy_days=np.ones((len(ids), 7)),
    )
    tests = past.answers[past.answers.is_test]
    retention = float(np.clip(tests.passed[np.argsort(tests.id)[-1000:]].mean(), *RETENTION_RANGE))
    network = start.trained(past, Settings(), start=start)
    planner = Planner(network, Settings(), Trends(past.answers), today)
    forecasts = [
        forecast(planner, network, past, cards, [retention], new_cards_a_day=pace, days=days)
        for pace in (recent_new_cards_a_day(past.answers, today), cards.is_new.sum() / days)
    ]
    return days, real, np.array([[f.reviews.mean(), f.minutes.mean()] for f in forecasts])


def main() -> None:
    logs, starts = logs_and_starts(__doc__)
    errors = []
    for log in logs:
        days, real, predicted = backtest(
            read_start(starts, log), History.read(read_snapshot(log), Settings())
        )
        errors.append(predicted / np.where(real > 0, real, np.nan) - 1)
        print(
            log.name,
            f"{days} days; real {real.round(1)}; forecasts",
            *predicted.round(1),
            flush=True,
        )
    for k, name in enumerate(("as the report does", "knowing the new cards")):
        for column, what in enumerate(("reviews", "minutes")):
            error = np.array(errors)[:, k, column]
            error = error[~np.isnan(error)]
            print(
                f"{what}, {name}: median error {np.median(abs(error)):.0%}, median bias "
                f"{np.median(error):+.0%}, range {error.min():+.0%} to {error.max():+.0%}, "
                f"{len(error)} logs"
            )


if __name__ == "__main__":
    main()
