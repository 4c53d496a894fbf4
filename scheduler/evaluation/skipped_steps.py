"""Replays a log to find the steps that `skip_steps` would have left out."""

from __future__ import annotations

import numpy as np

from ..grades import GOOD
from ..history.answers import Answers, History
from ..history.cards import Cards
from ..history.trends import Trends
from ..intervals.steps import check_steps
from ..networks.calibrated.network import Calibrated
from ..settings import Settings
from ..table import Bools, Ints, latest, previous


def goods_before_steps(answers: Answers) -> Ints:
    """The rows at which Good led to a step."""
    return np.flatnonzero((answers.button == GOOD) & ~answers.in_review & answers.leads_to_step)


def longest_steps(answers: Answers) -> Ints:
    """For each answer, the longest step in days between the card's reviews before and after it.

    A log does not hold the options that a card was learned under, so this stands in for them.
    """
    spell = np.cumsum(~answers.is_step)
    longest = np.zeros(len(answers) + 1, np.int64)
    np.maximum.at(longest, spell, answers.given * answers.leads_to_step)
    days: Ints = longest[spell]
    return days


def would_skip(
    predictor: Calibrated,
    history: History,
    rows: Ints,
    cards: Cards,
    *,
    settings: Settings,
    trends: Trends,
) -> Bools:
    """Whether Good would have graduated at each of these rows. `cards` has an entry for each."""
    memory = predictor.remember(history, history.row_before(rows), trends)
    state = history.answers[rows].state
    check = check_steps(predictor, memory, state, cards, settings=settings, trends=trends)
    return check.skips(cards.maximum)


def skipped_steps(answers: Answers, graduations: Ints, *, with_retries: bool = False) -> Bools:
    """The steps that followed these rows, up to and including the first that was failed.

    The retries after that are not saved: a card that is forgotten at a review has them too.
    """
    graduates = np.zeros(len(answers), bool)
    graduates[graduations] = True
    ends = ~answers.is_step if with_retries else ~answers.is_step | ~answers.passed
    skipped: Bools = answers.is_step & previous(graduates[latest(graduates | ends)])
    return skipped
