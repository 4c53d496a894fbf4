"""Are the intervals believable? For each learner, after training, at 90% retention:

a new card's intervals through eight on-time Good answers, and how often each guard rail changes
Good for their real cards if answered on their due day, beside optimised FSRS under the same rails.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from logs import ROLLOVER_HOUR, read_snapshot
from rotate import logs_and_starts, read_start

from memaid.collection.fsrs_optimiser import optimise_on
from memaid.scheduler.fsrs import Fsrs
from memaid.scheduler.grades import GOOD
from memaid.scheduler.history import History
from memaid.scheduler.planner import Planner
from memaid.scheduler.rails import RAIL_NAMES, Rails
from memaid.scheduler.settings import Settings
from memaid.scheduler.simulation import ladder
from memaid.scheduler.table import Bools
from memaid.scheduler.trends import Trends

RETENTION = 0.9


def rail_shares(planner: Planner, history: History) -> list[str]:
    rows = history.last_rows[history.answers.given[history.last_rows] > 0]
    last, yes = history.answers[rows], np.ones(len(rows), bool)
    after = last.after(last.grade, last.seconds)
    due = replace(
        after, day=0 * rows + planner.today, in_review=yes, interval=last.given, gap=last.given
    )
    rails = Rails.around(due, yes * 36500)
    memory = planner.network.remember(history, rows, planner.trends)
    ours = rails.binding(planner.plan(memory, due, yes * RETENTION, rails.maximum).wanted)

    model = Fsrs(optimise_on(history, ROLLOVER_HOUR), len(history.starts))
    model.follow(history)
    cards = history.starts.searchsorted(history.start_of(rows))
    model.answer(cards, due.gap, 0 * cards + GOOD)
    theirs = rails.binding(np.tile(model.days_until(cards, RETENTION)[:, None], 4))

    def share(flags: Bools) -> str:
        return f"{flags.mean():.0%}"

    cap, floor, order, maximum = map(
        RAIL_NAMES.index, ("growth cap", "growth floor", "button order", "maximum interval")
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
        start, history = read_start(starts, log), History.read(read_snapshot(log), Settings())
        answers = history.answers
        network = start.trained(history, Settings(), start=start)
        planner = Planner(network, Settings(), Trends(answers), int(answers.day.max()) + 1)
        days = " ".join(map(str, ladder(planner, [GOOD] * 8, RETENTION).days[:, GOOD]))
        recall = f"{answers.passed[answers.is_test].mean():.0%}"
        print(
            "|",
            " | ".join([log.name.split(".")[0], recall, days, *rail_shares(planner, history)]),
            "|",
        )


if __name__ == "__main__":
    main()
