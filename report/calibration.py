"""Is it working? Recall predicted against recall achieved, and the likely cause of a miss."""

from __future__ import annotations

import numpy as np

from ..scheduler.errors import Progress, part_of
from .blocks import Block, chart, counted, note, paragraph, series, verdict
from .reviews import Reviews, means_of
from .source import Source

_FEWEST_LATER = 100
_FEWEST_PER_POINT = 50
_SECOND_LOOK = 1.5  # times the margin, since a second look gives chance a second go
_WELL_KNOWN_AFTER = 1000  # reviews


def calibration(source: Source, progress: Progress) -> list[Block]:
    holdout = source.holdout(part_of(progress, 0, 2))
    if len(holdout.rows) < _FEWEST_LATER:
        return [note(f"Checking the predictions takes about {4 * _FEWEST_LATER} reviews.")]
    model = source.model
    answers = source.history.answers
    chances = holdout.while_learning(
        source.history, model.settings, trends=model.trends, progress=part_of(progress, 1, 2)
    )
    later = Reviews.at(answers, holdout.rows, chances)
    earlier = answers.passed[holdout.is_earlier & answers.is_test & source.in_scope]
    judged = period_to_judge(later)
    blocks = [verdict(f"{_judgement(judged)} For your latest {_figures(judged)}.")]
    if judged.is_off:
        before = earlier if judged is later else later.answers.passed[: -len(judged)]
        cause = _cause(judged, recall_before=float(before.mean()), reviews_before=len(earlier))
        blocks.append(paragraph(f"{cause} {_what_follows(source, judged)}"))
    elif later.is_off:
        blocks.append(paragraph(f"They were off for a while. For your latest {_figures(later)}."))
    return [
        *blocks,
        note(
            f"{judged.allowance()} Each prediction comes from a network that had learned only "
            "from your earlier answers, and went on learning as the one in use does."
        ),
        _chart(judged),
    ]


def period_to_judge(later: Reviews) -> Reviews:
    """The last third, if a miss is over or has just begun. Otherwise all, which tell the most."""
    latest = later[-max(len(later) // 3, _FEWEST_LATER) :]
    if not later.is_off:
        has_begun = latest.is_off and abs(latest.miss) > _SECOND_LOOK * latest.margin
        return latest if has_begun else later
    left = latest.miss / later.miss
    is_over = left < 0 if latest.is_off else left <= 0.5 and not latest.are_too_few
    return latest if is_over else later


def _judgement(reviews: Reviews) -> str:
    if reviews.is_off:
        return (
            f"Your recall is well {'above' if reviews.miss > 0 else 'below'} what MemAid predicts."
        )
    if reviews.are_too_few:
        return "It is too early to judge the predictions."
    return "The predictions are on target" + ("." if reviews.is_near else ", allowing for chance.")


def _figures(reviews: Reviews) -> str:
    return (
        f"{counted(len(reviews), 'review')}, MemAid predicted {reviews.expected.mean():.1%} "
        f"recall and you achieved {reviews.recall:.1%}"
    )


def _cause(later: Reviews, *, recall_before: float, reviews_before: int) -> str:
    is_above = later.miss > 0
    late = later.came_late
    # Overdue cards lower recall by themselves, which is no change in the person.
    change = later[~late].recall - recall_before if late.mean() < 0.5 else 0.0
    if change / later.miss >= 0.5:
        return (
            f"The likely cause is a change in how you answer: you recalled {recall_before:.0%} "
            f"before these reviews. {'Easier' if is_above else 'Harder'} material does that, and "
            f"so does pressing Again {'less' if is_above else 'more'} readily."
            + (" Be sure to press Again whenever you forget." if is_above else "")
        )
    if later.is_down_to(late):
        return (
            f"Your memory lasts {'better' if is_above else 'worse'} through a long wait than "
            f"MemAid expects. {later.split_by(late, 'came well after their day')}"
        )
    if reviews_before < _WELL_KNOWN_AFTER:
        return (
            f"With only {counted(reviews_before, 'earlier review')} to learn from, MemAid still "
            f"went largely by other learners, who forget {'more' if is_above else 'less'} than you."
        )
    return "Neither overdue cards nor a change in your answers explains it."


def _what_follows(source: Source, later: Reviews) -> str:
    if not source.model.policy.aims_at_retention:
        return "The classic network's intervals do not depend on these predictions."
    return (
        f"Intervals are {'shorter' if later.miss > 0 else 'longer'} than they should be for now. "
        "MemAid goes on learning from your answers, so change no setting."
    )


def _chart(reviews: Reviews) -> Block:
    points = min(len(reviews) // _FEWEST_PER_POINT, 10)
    groups = np.array_split(np.argsort(reviews.expected), points)
    predicted = means_of(reviews.expected, groups)
    actual = means_of(reviews.answers.passed, groups)
    ends = [min(predicted.min(), actual.min()), 1.0]
    return chart(
        "Predicted against actual recall",
        ("Predicted recall", "percent"),
        ("Actual recall", "percent"),
        series(f"Groups of about {len(groups[0]):,} reviews", predicted, actual, "points"),
        series("Perfect prediction", ends, ends, "dashed"),
    )
