"""Makes the one media file: the script, the weights, each deck's settings and each card's state."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from datetime import date
from pathlib import Path

import numpy as np

from ..collection import marker
from ..collection.presets import Preset
from ..scheduler import grades
from ..scheduler.errors import Progress, no_progress
from ..scheduler.history.answers import History
from ..scheduler.history.card_state import CardState
from ..scheduler.history.cards import Cards, CardsToday
from ..scheduler.history.trends import Trends
from ..scheduler.intervals import due_day
from ..scheduler.intervals.policy import Policy
from ..scheduler.model import Model
from ..scheduler.networks import classic
from ..scheduler.networks.calibrated import curve, recurrence
from ..scheduler.networks.calibrated.inputs import COLUMN, Inputs
from ..scheduler.networks.network import Network
from ..scheduler.table import Floats, Ints
from . import state_text
from .exams import exams_by_card, exams_by_deck

LIFETIME = 60  # days
LARGEST_FILE = 1_950_000  # bytes
_EXAMS_SHARE = 0.5  # of the room for cards, at most: enough for about 130,000
_LOAD_DAYS = 400
# Read at once, because an update replaces the file under the modules that it must match.
_SCRIPT = "".join(
    Path(__file__).with_name(name).read_text(encoding="utf-8") for name in ("rule.js", "script.js")
)
# The numbers in each network's formulas, other than its weights.
_LAYERS = {
    "classic": {"ranges": classic.RANGES, "longest": classic.LONGEST},
    "calibrated": {
        "units": recurrence.UNITS,
        "most_kept": recurrence.MOST_KEPT,
        "most_earned": recurrence.MOST_EARNED,
        "most_fresh": recurrence.MOST_FRESH,
        "weakest": recurrence.WEAKEST,
        "strongest": recurrence.STRONGEST,
        "flattest": curve.FLATTEST,
        "spread": curve.SPREAD,
        "spread_offset": curve.SPREAD_OFFSET,
    },
}


def phone_file(
    model: Model,
    history: History,
    cards: Cards,
    *,
    decks: Mapping[str, tuple[int, Preset]],
    today: int,
    reviews_a_day: float | None = None,
    progress: Progress = no_progress,
) -> str:
    """`cards` and `decks`, by name, are those that MemAid schedules.

    The model's trends must hold today's answers too, for the days to come.
    """
    network = model.policy.network
    networks = _networks_needed(model)
    presets = sorted({preset.id for _, preset in decks.values()})
    deck_ids = np.array([deck for deck, _ in decks.values()] or [0])
    trends = [_trend_inputs(model.trends, deck_ids, day) for day in (today, today + 1)]
    paces = model.policy.pace(np.array([preset.retention for _, preset in decks.values()]))
    settings = model.settings
    deck_exams = exams_by_deck({name: deck for name, (deck, _) in decks.items()}, settings, today)
    content = {
        **rule_for_script(model.policy),
        "choice": asdict(due_day.CHOICE),
        "marker": marker.FOR_SCRIPT,
        "encoding": state_text.for_script(networks),
        "day": today,
        "expires": today + LIFETIME,
        "epochDay": date(1970, 1, 1).toordinal(),
        "rolloverHour": model.rollover_hour,
        "network": network.kind,
        "networks": {it.kind: _network_for_script(it) for it in networks},
        "level": network.level,
        "skipSteps": settings.skip_steps,
        "daysOff": sorted(day for day in due_day.days_in(settings.days_off) if day >= today),
        "exams": [(exam.date.toordinal(), exam.retention) for exam in settings.exams],
        "trends": [overall for overall, _ in trends],
        "budget": reviews_a_day and {"reviews": reviews_a_day, "load": _load(cards, today)},
        "loads": [_load(cards[cards.preset == preset], today) for preset in presets],
        "decks": [
            [
                name,
                {
                    "retention": preset.retention,
                    "pace": paces[k],
                    "maximum": preset.maximum,
                    "steps": preset.steps,
                    "easyDays": preset.easy_days,
                    "exams": deck_exams[k],
                    "load": presets.index(preset.id),
                    "recall": [by_deck[k] for _, by_deck in trends],
                },
            ]
            for k, (name, (_, preset)) in enumerate(decks.items())
        ],
    }
    for_exams = int(_EXAMS_SHARE * (LARGEST_FILE - len(_text(content))))
    content["examCards"] = exams_by_card(cards, settings, today, for_exams)
    room = (LARGEST_FILE - len(_text(content))) // state_text.row_width(networks)
    return _text(
        content
        | {"table": _table(model, history, cards, today=today, room=room, progress=progress)},
    )


def rule_for_script(policy: Policy) -> dict[str, object]:
    """The arguments of `memaidRule` in rule.js."""
    grading = policy.grading
    return {
        "rule": asdict(policy.rule),
        "grading": {
            "grades": grading.grades.tolist(),
            "factors": grading.factors.tolist(),
            "passing": grading.passing.tolist(),
        },
    }


def _networks_needed(model: Model) -> list[Network]:
    """The one that gives the intervals comes first."""
    network = model.policy.network
    needs_predictor = model.settings.skip_steps and network is not model.predictor
    return [network, model.predictor] if needs_predictor else [network]


def _network_for_script(network: Network) -> dict[str, object]:
    weights = {name: array.round(5) for name, array in network.weights.items()}
    return {"layer": _LAYERS[network.kind], "weights": weights}


def _text(content: Mapping[str, object]) -> str:
    # JSON in ASCII is a JavaScript value, in which a deck's name can only be text.
    data = json.dumps(content, separators=(",", ":"), default=lambda value: value.tolist())
    return (
        f"globalThis.memaidPhone = (() => {{\n{_SCRIPT}\nreturn memaidScheduler({data});\n}})();\n"
    )


def _trend_inputs(trends: Trends, decks: Ints, day: int) -> tuple[dict[str, object], Floats]:
    """The network's inputs that describe the person, and for each deck its own."""

    def inputs(deck: Ints, grade: Ints, *, first: bool = False, gap: int = 0) -> Floats:
        state = replace(CardState.unseen(len(deck)), deck=deck, day=0 * deck + day)
        state = replace(state, first=state.first & first, gap=state.gap + gap)
        return Inputs.at(state, grade, trends).scaled.round(4)

    grade = np.array(grades.GRADES)
    occasions = [
        inputs(0 * grade, grade, first=True),
        inputs(0 * grade, grade, gap=1),
        inputs(0 * grade, grade),
    ]
    overall = {
        "recall": occasions[0][0, [COLUMN["overall_recall"], COLUMN["recent_recall"]]],
        "gradeShares": [one[:, COLUMN["grade_share"]] for one in occasions],
    }
    return overall, inputs(decks, 0 * decks)[:, COLUMN["deck_recall"]]


def _load(cards: Cards, today: int) -> Ints:
    wait = cards.due[cards.in_review & ~cards.suspended] - today
    return np.bincount(wait[(wait >= 0) & (wait < _LOAD_DAYS)])


def _table(
    model: Model, history: History, cards: Cards, *, today: int, room: int, progress: Progress
) -> str:
    """All cards but the new ones, or as many as there is room for."""
    cards = cards[~cards.is_new]
    # Anki shows the longest overdue first. Decks take turns, or an abandoned one could fill it.
    cards = cards[np.lexsort([cards.due, cards.suspended, cards.deck])]
    place_in_deck = np.arange(len(cards)) - cards.deck.searchsorted(cards.deck)
    order = np.lexsort([place_in_deck, cards.due > today + LIFETIME, cards.suspended])
    cards = cards[order[: max(room, 0)]]
    networks = _networks_needed(model)
    now = CardsToday.of(cards, history, today)
    progress(0.0)
    memories = [network.remember(history, now.last_rows, model.trends) for network in networks]
    slowness = Inputs.at(now.state, 0 * cards.id, model.trends).scaled[:, COLUMN["slowness"]]
    rows = state_text.table_rows(
        networks, cards=cards, state=now.as_left, slowness=slowness, memories=memories
    )
    return rows.tobytes().decode()
