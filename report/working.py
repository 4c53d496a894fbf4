"""Is it working? Recall achieved against recall desired, and the likely cause of a miss."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..scheduler.errors import Progress
from ..scheduler.grades import GOOD
from ..scheduler.history.cards import LONGEST_INTERVAL
from ..scheduler.table import Bools, find, pick, previous
from .blocks import Block, chart, counted, note, paragraph, series, verdict
from .habit import in_last_study_days, last_study_days
from .reviews import Reviews, means_of
from .source import Source

_FEWEST_PER_POINT = 100
_MOST_CAUSES = 2
_NEAR_THE_MAXIMUM = 0.9  # the choice of day spreads cards below it


def recall_over_time(source: Source, _progress: Progress) -> list[Block]:
    answers = source.history.answers
    rows = np.flatnonzero(answers.is_test & source.in_scope & (previous(answers.given) > 0))
    if not len(rows):
        return [
            verdict("There are no reviews yet."),
            note("Once cards come back after a day or more, this shows how many you recall."),
        ]
    rows = rows[np.argsort(answers.id[rows])]
    # The retention that MemAid aimed at when it set the interval, or else today's.
    desired = pick(
        source.cards.retention, find(source.cards.id, answers.card[rows]), source.usual_retention
    )
    records = sorted(source.records.values())
    chosen = find(np.array([record.review_id for record in records]), answers.id[rows - 1])
    by_memaid = chosen >= 0
    desired[by_memaid] = [records[position].retention for position in chosen[by_memaid].tolist()]
    reviews = Reviews.at(answers, rows, desired)

    # Days with any answer count, as in the rest of the report, unless none of them had a review.
    day = reviews.answers.day
    studied = source.answers.day
    period = studied[in_last_study_days(studied)]
    if day.max() < period.min():
        period = studied[studied >= day[in_last_study_days(day)].min()]
    is_recent = day >= period.min()
    recent = reviews[is_recent]
    causes = _causes(source, recent, by_memaid[is_recent]) if recent.is_off else []
    return [
        verdict(
            f"{_judgement(recent)} In {last_study_days(period)} you recalled {recent.recall:.1%} "
            f"of {counted(len(recent), 'review')}; you desire {recent.expected.mean():.0%}."
        ),
        *map(paragraph, causes[:_MOST_CAUSES]),
        note(f"{recent.allowance()} {_who_set_them(reviews, by_memaid)}"),
        *_about_classic(source),
        *_over_time(reviews),
    ]


def _judgement(recent: Reviews) -> str:
    if recent.is_off:
        return f"Your recall is well {'above' if recent.miss > 0 else 'below'} target."
    if recent.are_too_few:
        return "It is too early to tell."
    return "Your recall is on target" + ("." if recent.is_near else ", allowing for chance.")


def _causes(source: Source, recent: Reviews, by_memaid: Bools) -> list[str]:
    """Each with what to do. Those that no scheduler could mend come first."""
    found = [
        *_timing(recent),
        *_maximum_interval(source, recent),
        *_another_scheduler(source, recent, by_memaid),
        *_shortest_interval(recent),
    ]
    return found or [_of_the_settings(source, is_above=recent.miss > 0)]


def _timing(recent: Reviews) -> Iterator[str]:
    if recent.miss < 0 and recent.is_down_to(late := recent.came_late):
        yield (
            "The likely cause is overdue cards. "
            f"{recent.split_by(late, 'came well after their day')} Recall recovers as you catch "
            "up. If there are too many, give your minutes a day in Tools → MemAid → Plan."
        )
    if recent.miss > 0 and recent.is_down_to(early := recent.came_early):
        yield (
            "The likely cause is studying ahead. "
            f"{recent.split_by(early, 'came well before their day')} That does no harm, but it "
            "takes time."
        )


def _maximum_interval(source: Source, recent: Reviews) -> Iterator[str]:
    cards = source.cards
    maximum = pick(cards.maximum, find(cards.id, recent.answers.card), LONGEST_INTERVAL)
    capped = recent.interval >= _NEAR_THE_MAXIMUM * maximum
    if recent.miss > 0 and recent.is_down_to(capped):
        yield (
            f"The likely cause is the maximum interval. {recent.split_by(capped, 'had reached it')}"
            " For fewer reviews, raise it in the deck's Options."
        )


def _another_scheduler(source: Source, recent: Reviews, by_memaid: Bools) -> Iterator[str]:
    # Without records, as on the command line, a card's mark tells only that MemAid has been here.
    is_known = bool(source.records) or not source.memaid_has_scheduled
    if is_known and by_memaid.mean() < 0.5 and recent.is_down_to(~by_memaid):
        setter = "another scheduler or device" if source.records else "another scheduler"
        aim = "cut your reviews" if recent.miss > 0 else "bring weak cards back"
        yield (
            f"{'Most' if by_memaid.any() else 'All'} of these intervals were set by {setter}, "
            "so this says little about MemAid yet. It takes over each card at its next review. "
            f"To {aim} now, use Reschedule in Tools → MemAid → Plan."
        )


def _shortest_interval(recent: Reviews) -> Iterator[str]:
    shortest = (recent.interval == 1) & ~recent.came_late
    if recent.miss < 0 and recent.is_down_to(shortest):
        yield (
            "Some cards do not last a day, and no interval can be shorter. "
            f"{recent.split_by(shortest, 'followed an interval of one day')} It helps to reword "
            "those that you keep forgetting, or to start fewer new cards."
        )


def _of_the_settings(source: Source, *, is_above: bool) -> str:
    policy = source.model.policy
    if not policy.aims_at_retention:
        return (
            "The likely cause is the classic network. To aim at your desired retention, choose "
            "the calibrated one in Tools → MemAid → Settings."
        )
    factor = policy.grading.factors[GOOD]
    if factor < 1 if is_above else factor > 1:
        return (
            f"The likely cause is your grade factors, which make intervals "
            f"{'shorter' if is_above else 'longer'} than your desired retention asks for. "
            "You can put them back in Tools → MemAid → Settings."
        )
    if is_above:
        return (
            "These cards are easy for you, and intervals grow only so much at each review. "
            "There is nothing to do: they lengthen as you go on."
        )
    return (
        "These cards are harder for you than MemAid expected. It shortens intervals as it learns "
        "that. If this lasts another month, raise your desired retention."
    )


def _who_set_them(reviews: Reviews, by_memaid: Bools) -> str:
    if not by_memaid.any():
        return "None of these reviews is known to follow an interval that MemAid set."
    ours = reviews[by_memaid]
    return (
        f"MemAid on this computer set the interval before {counted(len(ours), 'review')}, "
        f"and you recalled {ours.recall:.1%} of them."
    )


def _about_classic(source: Source) -> list[Block]:
    if source.model.policy.aims_at_retention:
        return []
    return [
        note(
            "The classic network follows your grade factors and does not aim at a retention. "
            "Chances of recall in this report come from the calibrated network."
        )
    ]


def _over_time(reviews: Reviews) -> list[Block]:
    points = min(len(reviews) // _FEWEST_PER_POINT, 36)
    if points < 2:
        return []
    groups = np.array_split(np.arange(len(reviews)), points)
    when = means_of(reviews.answers.day, groups)
    return [
        chart(
            f"Recall over time, about {len(groups[0]):,} reviews a point",
            ("Date", "date"),
            ("Share recalled", "percent"),
            series("Achieved", when, means_of(reviews.answers.passed, groups), "joined"),
            series("Desired", when, means_of(reviews.expected, groups), "dashed"),
        )
    ]
