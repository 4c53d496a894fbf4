"""Is it working? Recall achieved against recall desired, and predicted against actual."""

from __future__ import annotations

import numpy as np

from ..scheduler.errors import Progress
from ..scheduler.table import Floats, Ints, find, pick, previous
from .blocks import Block, chart, counted, note, series, verdict
from .habit import in_last_study_days, last_study_days
from .source import Source

_FEWEST_PER_POINT = 100


def recall_over_time(source: Source, _progress: Progress) -> list[Block]:
    answers = source.history.answers
    rows = np.flatnonzero(answers.is_test & source.in_scope & (previous(answers.given) > 0))
    if not len(rows):
        return [
            verdict("There are no reviews yet."),
            note("Once cards come back after a day or more, this shows how many you recall."),
        ]
    rows = rows[np.argsort(answers.id[rows])]
    day = answers.day[rows]
    passed = answers.passed[rows]
    # The retention that MemAid aimed at when it set the interval, or else today's.
    desired = pick(
        source.cards.retention, find(source.cards.id, answers.card[rows]), source.usual_retention
    )
    records = sorted(source.records.values())
    chosen = find(np.array([record.review_id for record in records]), answers.id[rows - 1])
    by_memaid = chosen >= 0
    desired[by_memaid] = [records[position].retention for position in chosen[by_memaid].tolist()]

    # Days with any answer count, as in the rest of the report, unless none of them had a review.
    studied = source.answers.day
    period = studied[in_last_study_days(studied)]
    if day.max() < period.min():
        period = studied[studied >= day[in_last_study_days(day)].min()]
    recent = day >= period.min()
    blocks = [
        verdict(
            f"In {last_study_days(period)} you recalled "
            f"{passed[recent].mean():.1%} of "
            f"{counted(int(recent.sum()), 'review')}; you desire {desired[recent].mean():.0%}."
        ),
        note(
            "MemAid on this computer set the interval before "
            f"{counted(int(by_memaid.sum()), 'review')}, "
            f"and you recalled {passed[by_memaid].mean():.1%} of them."
            if by_memaid.any()
            else "None of these reviews is known to follow an interval that MemAid set."
        ),
    ]
    if not source.model.policy.aims_at_retention:
        blocks.append(
            note(
                "The classic network follows your grade factors and does not aim at a retention. "
                "Chances of recall in this report come from the calibrated network."
            )
        )
    groups = np.array_split(np.arange(len(rows)), min(max(len(rows) // _FEWEST_PER_POINT, 1), 36))
    if len(groups) > 1:
        when = _means(day, groups)
        blocks.append(
            chart(
                f"Recall over time, about {len(groups[0]):,} reviews a point",
                ("Date", "date"),
                ("Share recalled", "percent"),
                series("Achieved", when, _means(passed, groups), "joined"),
                series("Desired", when, _means(desired, groups), "dashed"),
            )
        )
    return blocks


def calibration(source: Source, progress: Progress) -> list[Block]:
    result = source.holdout(progress)
    if len(result.rows) < _FEWEST_PER_POINT:
        return [note(f"Checking the predictions takes about {4 * _FEWEST_PER_POINT} reviews.")]
    passed = source.history.answers.passed[result.rows]
    groups = np.array_split(np.argsort(result.chances), min(len(passed) // 50, 10))
    predicted = _means(result.chances, groups)
    actual = _means(passed, groups)
    ends = [min(predicted.min(), actual.min()), 1.0]
    return [
        verdict(
            f"For your latest {counted(len(passed), 'review')}, MemAid predicted "
            f"{result.chances.mean():.1%} recall and you achieved {passed.mean():.1%}."
        ),
        note("The predictions come from a network that learned only from your earlier answers."),
        chart(
            "Predicted against actual recall",
            ("Predicted recall", "percent"),
            ("Actual recall", "percent"),
            series(f"Groups of about {len(groups[0]):,} reviews", predicted, actual, "points"),
            series("Perfect prediction", ends, ends, "dashed"),
        ),
    ]


def _means(values: Floats, groups: list[Ints]) -> Floats:
    return np.array([values[group].mean() for group in groups])
