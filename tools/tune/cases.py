"""Writes the worked cases that Python and the phone's script must both match.

Run it after changing the rule, and read the difference: it shows what people's buttons will do.
"""

from __future__ import annotations

import argparse
import json
import random
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from memaid.scheduler.history.card_state import CardState
from memaid.scheduler.history.cards import LONGEST_INTERVAL, USUAL_PACE, Cards
from memaid.scheduler.history.trends import Trends
from memaid.scheduler.intervals.policy import Policy
from memaid.scheduler.model import POLICIES
from memaid.scheduler.networks.network_file import shipped
from memaid.scheduler.settings import Settings

Case = dict[str, Any]

# A case lists only where it differs from this. `recall` is the network's chance of recall at each
# button's usual interval. Under classic, `network_days` are its intervals.
USUAL: Case = {
    "retention": 0.9,
    "level": 1.0,
    "pace": USUAL_PACE,
    "steps": [0, 0, 0],
    "maximum": LONGEST_INTERVAL,
    "grades": list(Settings.button_grades),
    "factors": list(Settings.grade_factors),
}
# The state, the interval, and the days since the last answer.
_CARDS = [
    *(("learning", 0, gap) for gap in (0, 1, 30)),
    *(("relearning", *days) for days in ((2, 0), (100, 0), (100, 7), (20, 45))),
    *(("review", days, days) for days in (1, 4, 20, 100, 1000)),
    *(("review", 100, gap) for gap in (0, 2, 50, 400)),
    ("review", 1, 400),
]
_RECALLS = [
    [0.4, 0.5, 0.55, 0.6],
    [0.8, 0.85, 0.87, 0.92],
    [0.9, 0.9, 0.9, 0.9],
    [0.93, 0.97, 0.96, 0.95],
    [0.98, 0.995, 0.998, 0.99999],
]
_VARIATIONS: list[Case] = [
    *({"retention": retention} for retention in (0.7, 0.8, 0.95, 0.99)),
    {"retention": 0.95, "pace": 66},
    {"pace": 200},
    *({"level": level} for level in (0.7, 1.2)),
    {"steps": [3, 3, 1]},
    {"maximum": 30},
    {"grades": [0, 2, 3, 3]},
    {"factors": [0.4, 1.1, 0.7, 0.6, 1.0, 1.8]},
    *({"factors": [0.4, 0.55, 0.7, 0.85, good, 1.2]} for good in (0.5, 1.5)),
]
_CLASSIC_DAYS = [[0.0, 0.4, 0.5, 0.6], [3.0, 12.5, 30.5, 31.0], [900.0, 800.0, 700.0, 2048.0]]


def policy_of(case: Case) -> Policy:
    case = USUAL | case
    kind = "calibrated" if "recall" in case else "classic"
    settings = Settings(button_grades=tuple(case["grades"]), grade_factors=tuple(case["factors"]))
    return POLICIES[kind](replace(shipped(kind), level=case["level"]), settings, Trends())


def intervals_of(case: Case) -> list[int]:
    case = USUAL | case
    state = CardState.unseen(1).with_columns(
        in_review=np.array([case["state"] == "review"]),
        interval=np.array([case["interval"]]),
        gap=np.array([case["gap"]]),
    )
    cards = Cards.unseen(np.zeros(1, np.int64), case["retention"]).with_columns(
        **{name: np.array([case[name]]) for name in ("pace", "steps", "maximum")}
    )
    said = np.array([case.get("recall") or case["network_days"]])
    days: list[int] = (
        policy_of(case).follow_rule(state, cards, lambda _: said).intervals.days[0].tolist()
    )
    return days


def _cases() -> Iterator[Case]:
    dice = random.Random(0)
    cards = [{"state": state, "interval": interval, "gap": gap} for state, interval, gap in _CARDS]
    for card, recall in product(cards, _RECALLS):
        yield card | {"recall": recall}
    for variation in _VARIATIONS:
        for card in dice.sample(cards, 8):
            yield card | variation | {"recall": dice.choice(_RECALLS)}
    for card in cards:
        yield card | {"network_days": dice.choice(_CLASSIC_DAYS)}
        yield card | dice.choice(_VARIATIONS) | {"network_days": dice.choice(_CLASSIC_DAYS)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="tests/scheduler/worked_cases.jsonl")
    lines = (json.dumps(case | {"days": intervals_of(case)}) + "\n" for case in _cases())
    parser.parse_args().output.write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
