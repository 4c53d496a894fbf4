"""The commands that read a collection: train, intervals, predict and report."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from anki.collection import Collection

from ..collection.cards import read_cards
from ..collection.learner import Knowledge
from ..collection.presets import with_subdecks
from ..collection.private_copy import open_copy
from ..collection.review_log import read_snapshot
from ..collection.saved_settings import load_settings
from ..report.page import SECTIONS, standalone
from ..report.source import Source
from ..scheduler.errors import InputError, no_progress
from ..scheduler.files import read_json, write_atomically
from ..scheduler.grades import BUTTONS
from ..scheduler.history import History, read_answers
from ..scheduler.log import Snapshot
from ..scheduler.network import Learned
from ..scheduler.network_file import read_network, shipped, write_network
from ..scheduler.settings import NETWORKS, Settings
from ..scheduler.trends import Trends


@dataclass(frozen=True)
class Request:
    collection: Path
    network: Path | None
    config: Path | None


@dataclass(frozen=True)
class _Opened:
    col: Collection
    settings: Settings
    snapshot: Snapshot
    history: History
    knowledge: Knowledge


@contextmanager
def _opened(request: Request, output: Path | None = None) -> Iterator[_Opened]:
    if (
        output
        and output.exists()
        and request.collection.exists()
        and output.samefile(request.collection)
    ):
        raise InputError("--output must not be the collection itself.")
    config = read_json(request.config, megabytes=1) if request.config else {}
    networks = {kind: shipped(kind) for kind in NETWORKS}
    with open_copy(request.collection) as col:
        settings = load_settings(col, Settings()).overridden(config)
        if request.network:
            given = read_network(request.network)
            networks[given.kind], settings = given, replace(settings, network=given.kind)
        snapshot = read_snapshot(col).without_decks(with_subdecks(col, settings.excluded_decks))
        history = History.read(snapshot, settings)
        knowledge = Knowledge(networks, Trends(history.answers), snapshot.rollover_hour, {})
        yield _Opened(col, settings, snapshot, history, knowledge)


def train(request: Request, output: Path) -> None:
    with _opened(request, output) as it:
        start = replace(it.knowledge.networks[it.settings.network], learned=Learned())
        network = start.trained(it.history, it.settings, start=start)
    write_network(output, network, it.settings)


def intervals(request: Request) -> str:
    with _opened(request) as it:
        planner = it.knowledge.planner(it.settings)
        cards = read_cards(it.col, it.settings, planner.today)
        cards = cards[~np.isin(cards.deck, with_subdecks(it.col, it.settings.excluded_decks))]
    rows = np.column_stack([cards.id, planner.plan_today(cards, it.history)[0].days]).tolist()
    return "\n".join(",".join(map(str, row)) for row in [["card_id", *BUTTONS], *rows])


def predict(request: Request) -> str:
    with _opened(request) as it:
        if it.settings.network != "calibrated":
            raise InputError(
                "The classic network gives intervals only. To predict, use calibrated."
            )
    answers, _ = read_answers(it.snapshot, it.settings)
    history, rows = History.of(answers), np.flatnonzero(answers.follows)
    # A deck's earlier answers leave the trends from its reset on, as they did at the time.
    resets = np.unique(np.append(answers.disowned_on, 0))
    period, chances = resets.searchsorted(answers.day[rows - 1], "right") - 1, np.empty(len(rows))
    for number in np.unique(period):
        trends = Trends(
            answers[(answers.disowned_on == 0) | (answers.disowned_on > resets[number])]
        )
        part = period == number
        chances[part] = it.knowledge.calibrated.predict(history, rows[part], trends)
    table = sorted(
        zip(answers.id[rows].tolist(), chances.clip(1e-6, 1 - 1e-6).tolist(), strict=True)
    )
    return "\n".join(["review_id,recall", *(f"{review},{chance:.6f}" for review, chance in table)])


def report(request: Request, output: Path, deck_name: str | None) -> None:
    with _opened(request, output) as it:
        deck = it.col.decks.id_for_name(deck_name) if deck_name else None
        if deck_name and deck is None:
            raise InputError(f"There is no deck named {deck_name!r}.")
        # In Anki the networks have learned from the person, so they do here, unless one is given.
        networks = dict(it.knowledge.networks)
        for kind in {it.settings.network, "calibrated"}:
            if networks[kind] is shipped(kind):
                networks[kind] = networks[kind].trained(
                    it.history, it.settings, start=networks[kind]
                )
        knowledge = replace(it.knowledge, networks=networks)
        source = Source.read(it.col, knowledge, it.settings, it.history, {}, deck)
        filled = {section.key: section.build(source, no_progress) for section in SECTIONS}
    write_atomically(output, standalone(f"MemAid report: {source.title}", filled).encode())
