"""Are the intervals believable? For each learner, after training, at 90% retention:

a new card's intervals through eight on-time Good answers, and how often each guard rail changes
Good for their real cards if answered on their due day, beside optimised FSRS under the same rails.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from memaid.collection.fsrs_optimiser import optimise_on
from memaid.scheduler.evaluation.fsrs import Fsrs
from memaid.scheduler.grades import GOOD
from memaid.scheduler.history.answers import History
from memaid.scheduler.history.cards import Cards
from memaid.scheduler.history.reading import read_history
from memaid.scheduler.history.trends import Trends
from memaid.scheduler.intervals.limits import LIMIT_NAMES, Limits
from memaid.scheduler.intervals.policy import CalibratedPolicy, Policy
from memaid.scheduler.settings import Settings
from memaid.scheduler.simulation.preview import good_run
from memaid.scheduler.table import Bools

from pretrain.logs import ROLLOVER_HOUR, read_learner
from pretrain.rotate import logs_and_starts, read_start

RETENTION = 0.9


def rail_shares(policy: Policy, history: History, today: int) -> list[str]:
    rows = history.last_rows[history.answers.given[history.last_rows] > 0]
    last, yes = history.answers[rows], np.ones(len(rows), bool)
    after = last.after(last.grade, last.given, last.seconds)
    due = replace(after, day=0 * rows + today, in_review=yes, interval=last.given, gap=last.given)
    rails = Limits.around(due, yes * 36500)
    memory = policy.network.remember(history, rows, policy.trends)
    ours = rails.binding(policy.intervals(memory, due, Cards.unseen(rows, RETENTION)).wanted)

    model = Fsrs(optimise_on(history, ROLLOVER_HOUR), len(history.starts))
    model.follow(history)
    cards = history.starts.searchsorted(history.start_of(rows))
    model.answer(cards, due.gap, 0 * cards + GOOD)
    theirs = rails.binding(np.tile(model.days_until(cards, RETENTION)[:, None], 4))

    def share(flags: Bools) -> str:
        return f"{flags.mean():.0%}"

    cap, floor, order, maximum = map(
        LIMIT_NAMES.index, ("growth cap", "growth floor", "button order", "maximum interval")
    )
    return [
        *(
            f"{share(ours[:, GOOD] == rail)} ({share(theirs[:, GOOD] == rail)})"
            for rail in (cap, floor)
        ),
        *(share((ours == rail).any(axis=1)) for rail in (order, maximum)),
    ]


def main() -> None:
    logs, starts = logs_and_starts(__doc__)
    print(
        "| Learner | Recall | Eight Good answers, days | Cap (FSRS) | Floor (FSRS) | "
        "Order | Maximum |"
    )
    print("|---" * 7 + "|")
    for log in logs:
        start, history = read_start(starts, log), read_history(read_learner(log), Settings())
        answers = history.answers
        network = start.trained(history, Settings(), start=start)
        policy, today = (
            CalibratedPolicy(network, Settings(), Trends.of(answers)),
            int(answers.day.max()) + 1,
        )
        days = " ".join(
            map(
                str,
                good_run(policy, network, today=today, retention=RETENTION, days=8).days[:, GOOD],
            )
        )
        recall = f"{answers.passed[answers.is_test].mean():.0%}"
        print(
            "|",
            " | ".join(
                [log.name.split(".")[0], recall, days, *rail_shares(policy, history, today)]
            ),
            "|",
        )


if __name__ == "__main__":
    main()
