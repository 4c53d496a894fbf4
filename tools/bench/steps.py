"""The steps that `skip_steps` would have left out of real logs, at 90% retention.

Each log is replayed day by day. The network starts from one that has never seen the learner, and
trains when the add-on would, on earlier days only. Logs with no steps or no times are left out.
"""

from __future__ import annotations

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from memaid.learning.held_samples import HeldSamples
from memaid.learning.trainer import Trainer
from memaid.report.habit import are_timed
from memaid.scheduler.evaluation.skipped_steps import (
    goods_before_steps,
    longest_steps,
    skipped_steps,
    would_skip,
)
from memaid.scheduler.history.answers import Answers, History
from memaid.scheduler.history.cards import Cards
from memaid.scheduler.history.reading import NO_HISTORY, read_history
from memaid.scheduler.networks.calibrated.network import Calibrated
from memaid.scheduler.settings import Settings
from memaid.scheduler.table import Bools, Ints

from pretrain.logs import ROLLOVER_HOUR, read_learner
from pretrain.rotate import logs_and_starts, read_start

_SETTINGS = Settings(skip_steps=True)


class Tally(NamedTuple):
    steps: int
    failed: int
    share_of_time: float

    @classmethod
    def of(cls, answers: Answers, steps: Bools) -> Tally:
        seconds = answers.seconds_studied
        failed = steps & ~answers.passed
        return cls(int(steps.sum()), int(failed.sum()), seconds[steps].sum() / seconds.sum())

    @property
    def share_failed(self) -> float:
        return self.failed / max(self.steps, 1)


class Result(NamedTuple):
    name: str
    skipped: Tally
    with_retries: Tally
    kept: Tally  # the steps after a Good that would have stayed
    # Whether a card that would have skipped was failed on the next day:
    without_step: Bools  # where its step happened to be left until then
    with_step: Bools  # where it was not


def graduations(start: Calibrated, history: History) -> Ints:
    """The rows at which Good would have skipped a step."""
    answers = history.answers
    goods = goods_before_steps(answers)
    cards = Cards.unseen(answers.card[goods], _SETTINGS.desired_retention)
    cards = cards.with_columns(steps=cards.steps + longest_steps(answers)[goods, None])
    samples = HeldSamples(NO_HISTORY, _SETTINGS, ROLLOVER_HOUR)
    trainer = Trainer([start])
    skips = np.zeros(len(goods), bool)
    for day in np.unique(answers.day).tolist():
        trainer.train(samples)
        if (today := answers.day[goods] == day).any():
            model = trainer.model(samples, day)
            skips[today] = would_skip(
                model.predictor,
                history,
                goods[today],
                cards[today],
                settings=_SETTINGS,
                trends=model.trends,
            )
        samples.add(answers[answers.day == day])
    return goods[skips]


def _failed_next_day(answers: Answers, rows: Ints) -> Bools:
    """Of the cards that were next answered a day after these rows."""
    following = answers[rows[rows + 1 < len(answers)] + 1]
    failed: Bools = ~following.passed[following.is_test & (following.gap == 1)]
    return failed


def replayed(starts: Path, log: Path) -> Result | None:
    history = read_history(read_learner(log), _SETTINGS)
    answers = history.answers
    goods = goods_before_steps(answers)
    if not (len(goods) and are_timed(answers)):
        return None
    rows = graduations(read_start(starts, log), history)
    skipped = skipped_steps(answers, rows)
    with_retries = skipped_steps(answers, rows, with_retries=True)
    return Result(
        log.name.split(".")[0].removeprefix("learner-"),
        Tally.of(answers, skipped),
        Tally.of(answers, with_retries),
        Tally.of(answers, skipped_steps(answers, goods) & ~skipped),
        _failed_next_day(answers, rows),
        _failed_next_day(answers, np.flatnonzero(with_retries & ~answers.follows)),
    )


def _median_time(tallies: list[Tally]) -> str:
    return f"{np.median([tally.share_of_time for tally in tallies]):.1%}"


def _median_failed(tallies: list[Tally]) -> str:
    return f"{np.median([tally.share_failed for tally in tallies if tally.steps]):.1%}"


def _all_failed(tallies: list[Tally]) -> str:
    return f"{sum(it.failed for it in tallies) / max(sum(it.steps for it in tallies), 1):.1%}"


def main() -> None:
    logs, starts = logs_and_starts(__doc__)
    with ProcessPoolExecutor() as pool:
        results = list(filter(None, pool.map(partial(replayed, starts), logs)))
    if not results:
        raise SystemExit("No log has both steps and answer times.")
    print("| Learner | Steps skipped | Share of all time | Failed | Steps kept | Failed |")
    print("|---" * 6 + "|")
    for name, ours, _, others, *_ in results:
        print(
            f"| {name} | {ours.steps:,} | {ours.share_of_time:.1%} | {ours.share_failed:.1%} | "
            f"{others.steps:,} | {f'{others.share_failed:.1%}' if others.steps else '–'} |"
        )
    skipped = [result.skipped for result in results]
    kept = [result.kept for result in results]
    retried = [result.with_retries for result in results]
    print(
        f"| Median | | {_median_time(skipped)} | {_median_failed(skipped)} | "
        f"| {_median_failed(kept)} |"
    )
    print(
        f"\nSkipped steps held {_median_time(skipped)} of the median learner's time. "
        f"Of all {sum(tally.steps for tally in skipped):,}, {_all_failed(skipped)} were failed, "
        f"against {_all_failed(kept)} of those kept.\n"
        "Counting the retries after a failed step as skipped too, they held "
        f"{_median_time(retried)}, and {_all_failed(retried)} were failed."
    )
    without = np.concatenate([result.without_step for result in results])
    with_step = np.concatenate([result.with_step for result in results])
    if len(without) and len(with_step):
        print(
            f"On the next day, {without.mean():.1%} of {len(without):,} such cards were failed "
            f"where the step had been left until then, and {with_step.mean():.1%} of "
            f"{len(with_step):,} where it had been done."
        )


if __name__ == "__main__":
    main()
