"""A generated collection for the demo: arithmetic cards, and a year of simulated study."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
from anki.collection import AddNoteRequest, Collection
from anki.decks import DeckId

from ..collection.fsrs_optimiser import insert_rows
from ..collection.sql import database
from ..scheduler.history.days import DAY_MS
from ..scheduler.history.log import LEARNING, RELEARNING, REVIEW

_DAYS = 365
_NEW_A_DAY = 3
_STEP = -600


def _questions() -> Iterator[tuple[str, str, str]]:
    for a in range(11, 41):
        yield from (("Arithmetic::Products", f"{a} × {b}", str(a * b)) for b in range(3, 38))
    yield from (("Arithmetic::Squares", f"{n}²", str(n * n)) for n in range(11, 131))
    yield from (("Binary", f"{n} in binary", f"{n:b}") for n in range(2, 256))


def create_demo_collection(path: Path) -> None:
    random = np.random.default_rng(0)
    with closing(Collection(str(path))) as col:
        basic = col.models.by_name("Basic")
        requests = []
        assert basic
        for deck, front, back in _questions():
            note = col.new_note(basic)
            note.fields = [front, back]
            requests.append(AddNoteRequest(note, DeckId(col.decks.id(deck) or 1)))
        col.add_notes(requests)

        first_evening = col.sched.day_cutoff * 1000 - _DAYS * DAY_MS - DAY_MS // 2
        studied = random.permutation(sorted(col.find_cards("")))[: _DAYS * _NEW_A_DAY].tolist()
        log = []
        cards = []
        for number, card in enumerate(studied):
            rows = list(_study(number // _NEW_A_DAY, random))
            for step, (day, *fields) in enumerate(rows):
                log.append([first_evening + day * DAY_MS + step * 600_000 + number, card, *fields])
            day, _, interval, *_ = rows[-1]
            lapses = sum(row[-1] == RELEARNING for row in rows)
            cards.append((day + interval, interval, len(rows), lapses, card))
        insert_rows(col, "revlog values (?,?,0,?,?,?,2500,?,?)", np.array(log))
        db = database(col)
        db.executemany(
            "update cards set type=2, queue=2, factor=2500, due=?, ivl=?, reps=?, "
            "lapses=? where id=?",
            cards,
        )
        db.execute("update col set crt = crt - ?", _DAYS * DAY_MS // 1000)


def _study(day: int, random: np.random.Generator) -> Iterator[tuple[int, int, int, int, int, int]]:
    """Day, button, interval, last interval, milliseconds and kind of one card's answers."""

    def milliseconds() -> int:
        return int(random.lognormal(8.8, 0.4))

    talent = random.lognormal(0, 0.5)
    strength = 1.5 * talent
    interval = 1
    if random.random() > 0.6 * talent:
        strength /= 3
        yield day, 1, -60, 0, milliseconds(), LEARNING
    yield day, 3, _STEP, 0, milliseconds(), LEARNING
    yield day, 3, interval, _STEP, milliseconds(), LEARNING
    while (day := day + (gap := interval + int(random.geometric(0.6) ** 1.5) - 1)) < _DAYS:
        chance = (1 + 0.35 * gap / strength) ** -0.35
        last = interval
        if random.random() < chance:
            button = int(random.choice([2, 3, 4], p=[0.12, 0.8, 0.08]))
            strength += gap * talent * (0.8, 1.8, 2.6)[button - 2]
            interval = max(
                round(gap * (1.2, 2.4, 3.2)[button - 2] * random.uniform(0.9, 1.1)), last + 1
            )
            yield day, button, interval, last, milliseconds(), REVIEW
        else:
            strength = strength**0.4 * talent
            interval = 1
            yield day, 1, _STEP, last, milliseconds(), REVIEW
            yield day, 3, interval, _STEP, milliseconds(), RELEARNING
