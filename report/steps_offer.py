"""What skipping steps would have meant for a person lately, for Plan to offer it with."""

from __future__ import annotations

import numpy as np

from ..scheduler.errors import Progress, no_progress
from ..scheduler.evaluation.skipped_steps import (
    goods_before_steps,
    longest_steps,
    skipped_steps,
    would_skip,
)
from ..scheduler.history.answers import LONGEST_ANSWER, Answers
from ..scheduler.history.days import days_of
from ..scheduler.history.log import LEARNING, RELEARNING, Log, Snapshot
from ..scheduler.planning.situation import Situation
from ..scheduler.table import Ints, find, pick
from .blocks import duration
from .habit import in_last_study_days, last_study_days, minutes_of

_MOST_ROWS = 30_000  # of the log; for someone who answers more, the period is shorter
_FEWEST_STEPS = 20
_MANY = 0.08  # of those steps, failed: twice the usual share
_LEAST_SHARE = 0.01  # of the time, or of the answers where the log has no times


def steps_offer(situation: Situation, progress: Progress = no_progress) -> str | None:
    """None if the setting is on, or there is too little to gain."""
    if situation.model.settings.skip_steps:
        return None
    progress(0.0)
    recent, day = _recent_answers(situation.snapshot)
    steps = _skipped_among(recent, situation, progress)
    if len(steps) < _FEWEST_STEPS:
        return None
    if 2 * np.count_nonzero(recent.milliseconds > 0) > len(recent):
        minutes = float(minutes_of(steps).sum())
        share = 60 * minutes / (recent.milliseconds / 1000).clip(0, LONGEST_ANSWER).sum()
        cost = f"They took {duration(minutes)}, {share:.0%} of your time"
    else:
        share = len(steps) / len(recent)
        cost = f"They were {share:.0%} of your answers"
    if share < _LEAST_SHARE:
        return None
    failed = np.count_nonzero(~steps.passed)
    doubt = " That is many, so your steps may be worth keeping." * bool(failed > _MANY * len(steps))
    return (
        f"In {last_study_days(day)}, {len(steps):,} learning steps were for cards that you were "
        f"likely to remember anyway. {cost}, and you failed {f'{failed:,}' if failed else 'none'} "
        f"of them.{doubt}"
    )


def _recent_answers(snapshot: Snapshot) -> tuple[Log, Ints]:
    """Those of the last days of study in all decks, and the day of each."""
    past = snapshot.past
    end = len(past)
    answers = past[:0]
    while end and len(answers) < _MOST_ROWS:  # Set Due Date and rescheduling write rows too
        page = past[max(end - _MOST_ROWS, 0) : end]
        answers = Log.joined([page[page.is_answer], answers])
        end -= len(page)
    day = days_of(answers.id, snapshot.rollover_hour)
    recent = in_last_study_days(day)
    if end and day[0] < day[-1]:
        recent &= day > day[0]  # only a part of that day was read
    return answers[recent], day[recent]


def _skipped_among(recent: Log, situation: Situation, progress: Progress) -> Answers:
    model = situation.model
    in_steps = np.unique(recent.card[(recent.kind == LEARNING) | (recent.kind == RELEARNING)])
    is_ours = pick(situation.is_ours, find(situation.cards.id, in_steps))
    history = situation.history_of(in_steps[is_ours])
    progress(0.5)
    answers = history.answers
    rows = goods_before_steps(answers)
    rows = rows[np.isin(answers.card[rows], in_steps[is_ours])]
    if not len(rows):
        return answers[rows]
    cards = situation.cards[find(situation.cards.id, answers.card[rows])]
    cards = cards.with_columns(steps=np.maximum(cards.steps, longest_steps(answers)[rows, None]))
    skips = would_skip(
        model.predictor, history, rows, cards, settings=model.settings, trends=model.trends
    )
    return answers[skipped_steps(answers, rows[skips]) & (answers.id >= recent.id[0])]
