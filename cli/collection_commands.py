"""The commands that read a collection: train, intervals, plan, predict and report."""

from __future__ import annotations

from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np

from ..collection.cards import read_scheduled_cards
from ..collection.presets import with_subdecks
from ..collection.searches import Scope
from ..learning.offline import OpenCollection, open_collection
from ..learning.planner import Rescheduling
from ..learning.trainer import Trainer
from ..report.outlook import MOST_NEW_CARDS_A_DAY
from ..report.page import SECTIONS, standalone
from ..report.source import Source
from ..scheduler.errors import InputError, no_progress
from ..scheduler.files import read_json, write_atomically
from ..scheduler.grades import BUTTONS
from ..scheduler.history.answers import History
from ..scheduler.history.cards import CardsToday
from ..scheduler.history.reading import read_answers
from ..scheduler.history.trends import Trends
from ..scheduler.networks.network_file import write_network
from ..scheduler.planning.capacity import FEWEST_DAYS


@dataclass(frozen=True)
class Request:
    collection: Path
    network: Path | None
    config: Path | None


def _open(request: Request, output: Path | None = None) -> AbstractContextManager[OpenCollection]:
    if (
        output
        and output.exists()
        and request.collection.exists()
        and output.samefile(request.collection)
    ):
        raise InputError("--output must not be the collection itself.")
    config = read_json(request.config, megabytes=1) if request.config else {}
    return open_collection(request.collection, config, request.network)


def train(request: Request, output: Path) -> None:
    with _open(request, output) as it:
        settings = it.samples.settings
        network = Trainer([it.given] if it.given else []).trained(settings.network, it.samples)
    write_network(output, network, settings)


def intervals(request: Request) -> str:
    with _open(request) as it:
        model = it.trainer().model(it.samples)
        history = it.samples.history()
        cards = read_scheduled_cards(it.col, model)
    days = model.intervals(cards, history, CardsToday.of(cards, history, model.today())).days
    rows = np.column_stack([cards.id, days]).tolist()
    return "\n".join(",".join(map(str, row)) for row in [["card_id", *BUTTONS], *rows])


def plan(request: Request, *, reschedule: bool, by_day: bool) -> str:
    with _open(request) as it:
        settings = it.samples.settings
        if not settings.enabled:
            raise InputError(
                'MemAid is switched off in this collection. Set "enabled" in --config.'
            )
        planner = it.planner()
        if problems := planner.exam_problems(settings):
            raise InputError(problems[0])
        made = planner.plan(settings, Rescheduling() if reschedule else None)
    today = planner.situation.today
    if by_day:
        minutes = made.minutes.copy()
        minutes[0] += planner.situation.seconds_studied / 60
        days = (
            f"{date.fromordinal(today + day)},{made.reviews[day]:.0f},{made.new_cards[day]},"
            f"{minutes[day]:.1f}"
            for day in range(FEWEST_DAYS)
        )
        return "\n".join(["date,reviews,new_cards,minutes", *days])
    cards = planner.situation.cards
    rows = np.column_stack([cards.id, np.maximum(made.due - today, 0)])[cards.in_review].tolist()
    return "\n".join(["card_id,days", *(f"{card},{days}" for card, days in rows)])


def predict(request: Request) -> str:
    with _open(request) as it:
        model = it.trainer().model(it.samples)
        snapshot = it.follower.snapshot.without_decks(
            with_subdecks(it.col, model.settings.excluded_decks)
        )
    if model.policy.network is not model.predictor:
        raise InputError("The classic network gives intervals only. To predict, use calibrated.")
    answers, _ = read_answers(snapshot, model.settings)
    history = History.of(answers)
    rows = np.flatnonzero(answers.follows)
    # A deck's earlier answers leave the trends from its reset on, as they did at the time.
    resets = np.unique(np.append(answers.disowned_on, 0))
    period = resets.searchsorted(answers.day[rows - 1], "right") - 1
    chances = np.empty(len(rows))
    for number in np.unique(period):
        in_trends = (answers.disowned_on == 0) | (answers.disowned_on > resets[number])
        part = period == number
        chances[part] = model.predictor.predict(history, rows[part], Trends.of(answers[in_trends]))
    table = sorted(
        zip(answers.id[rows].tolist(), chances.clip(1e-6, 1 - 1e-6).tolist(), strict=True)
    )
    return "\n".join(["review_id,recall", *(f"{review},{chance:.6f}" for review, chance in table)])


def report(
    request: Request, output: Path, *, deck_name: str | None, search: str, new_cards: int | None
) -> None:
    if new_cards is not None and not 0 <= new_cards <= MOST_NEW_CARDS_A_DAY:
        raise InputError(f"--new-cards must be from 0 to {MOST_NEW_CARDS_A_DAY}.")
    with _open(request, output) as it:
        deck = it.col.decks.id_for_name(deck_name) if deck_name else None
        if deck_name and deck is None:
            raise InputError(f"There is no deck named {deck_name!r}.")
        scope = Scope(deck, search.strip())
        source = Source.read(it.planner(), it.samples.history(), records={}, scope=scope)
        source = source.with_new_cards(new_cards)
        filled = {section.key: section.build(source, no_progress) for section in SECTIONS}
    write_atomically(output, standalone(f"MemAid report: {source.title}", filled).encode())
