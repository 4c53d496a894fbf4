"""An exported phone file running in Node, with each card's state as Anki would keep it."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from memaid.scheduler.grades import BUTTONS


@dataclass
class PhoneCard:
    id: int
    deck: str
    answers: int = 0
    kind: str = "new"  # or learning, review or relearning
    interval: int = 0
    data: dict[str, Any] = field(default_factory=dict)
    has_many_steps: bool = False

    def kinds_after(self) -> list[str]:
        """With Anki's default steps, or with so many that Good always leads to another."""
        step = "learning" if self.kind in ("new", "learning") else "relearning"
        hard = "review" if self.kind == "review" else step
        good = hard if self.kind == "new" or self.has_many_steps else "review"
        return [step, hard, good, "review"]


class Shown(NamedTuple):
    intervals: list[int]  # before the choice of day
    days: list[int]  # 0 for a step
    data: list[dict[str, Any]]
    milliseconds: float
    states: dict[str, Any]


class Phone:
    def __init__(self, node: subprocess.Popen[str]) -> None:
        self._node = node

    def show(self, card: PhoneCard, at: int) -> Shown | None:
        """None if the script leaves the card to Anki."""
        states, result = self._run(card, at)
        data = [result["customData"][button] for button in BUTTONS]
        if result["intervals"] is None:
            assert (result["states"], data) == (states, [card.data] * 4), "it changed something"
            return None
        normal = (result["states"][button]["normal"] for button in BUTTONS)
        days = [state.get("review", {}).get("scheduledDays", 0) for state in normal]
        return Shown(result["intervals"], days, data, result["ms"], result["states"])

    def change_states(self, card: PhoneCard, at: int, states: dict[str, Any]) -> dict[str, Any]:
        """What the script makes of states that a real Anki gave, in their JSON form."""
        changed: dict[str, Any] = self._ask(card, at, states)["states"]
        return changed

    def data_left(self, card: PhoneCard, at: int) -> list[dict[str, Any]]:
        return list(self._run(card, at)[1]["customData"].values())

    def _run(self, card: PhoneCard, at: int) -> tuple[dict[str, Any], dict[str, Any]]:
        kinds = dict(zip(("current", *BUTTONS), (card.kind, *card.kinds_after()), strict=True))
        states = {name: _state(kind, card.interval) for name, kind in kinds.items()}
        return states, self._ask(card, at, states)

    def _ask(self, card: PhoneCard, at: int, states: dict[str, Any]) -> Any:
        seed = str((card.id * 256 + card.answers) % 2**64)
        question = {"now": at, "states": states, "data": card.data, "seed": seed}
        assert self._node.stdin and self._node.stdout
        print(json.dumps(question | {"deckName": card.deck}), file=self._node.stdin, flush=True)
        return json.loads(self._node.stdout.readline())

    def press(self, card: PhoneCard, shown: Shown, button: int) -> None:
        (card.kind,) = shown.states[BUTTONS[button]]["normal"]
        card.data = shown.data[button]
        card.answers = card.answers + 1
        card.interval = shown.days[button] or card.interval


def _state(kind: str, interval: int) -> dict[str, Any]:
    review = {"scheduledDays": interval, "easeFactor": 2.5}
    inner: dict[str, object] = {"review": review, "relearning": {"review": review}}
    return {"normal": {kind: inner.get(kind, {})}}


@contextmanager
def running_phone(file: Path) -> Iterator[Phone]:
    command = ["node", str(Path(__file__).with_suffix(".js")), str(file)]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
    ) as node:
        yield Phone(node)
