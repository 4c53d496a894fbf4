"""How even is the daily load? One simulated learner studies one real collection three times.

The intervals are SM-2's each time. The day is chosen by nobody, by Anki's load balancer, or by
MemAid. Unevenness is the root mean square of each day's reviews over their 15-day mean, less 1.
"""

from __future__ import annotations

import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from itertools import product
from pathlib import Path

import anki.collection
import numpy as np
from anki.collection import AddNoteRequest, Collection
from anki.decks import DeckId
from anki.scheduler.v3 import CardAnswer, Scheduler

from memaid.collection.sql import database
from memaid.scheduler.evaluation.fsrs import DEFAULT_PARAMETERS, Fsrs
from memaid.scheduler.grades import AGAIN, GOOD
from memaid.scheduler.intervals.due_day import Calendar, DayRequest, counted_in

DAYS = 200
WARM_UP = 40
NEW_A_WEEK = 70  # they all come on one day, which makes waves
CHOOSERS = ("nobody", "Anki", "MemAid")
SEEDS = range(3)


def create(path: Path) -> dict[int, int]:
    """Returns a number from 0 for each card id."""
    with closing(Collection(str(path))) as col:
        preset = col.decks.all_config()[0]
        basic = col.models.by_name("Basic")
        assert basic
        preset["new"] |= {"delays": [], "ints": [3, 4, 0]}
        preset["lapse"] |= {"delays": [], "leechFails": 99, "mult": 0.3}
        preset["rev"]["perDay"] = 9999
        col.decks.update_config(preset)
        notes = [col.new_note(basic) for _ in range((DAYS // 7 + 1) * NEW_A_WEEK)]
        for note in notes:
            note.fields[0] = "front"
        col.add_notes([AddNoteRequest(note, DeckId(1)) for note in notes])
        return {card: k for k, card in enumerate(sorted(col.find_cards("")))}


def study(chooser: str, seed: int) -> tuple[float, float]:
    """Unevenness, and the mean chance of recall at a review."""
    random = np.random.default_rng(seed)
    load = Counter[int]()
    reviews = np.zeros(DAYS)
    chances = []
    with tempfile.TemporaryDirectory() as folder:
        numbers = create(path := Path(folder, "collection.anki2"))
        memory = Fsrs(DEFAULT_PARAMETERS, len(numbers))
        last_day = np.zeros(len(numbers), np.int64)
        for day in range(DAYS):
            with closing(Collection(str(path))) as col:
                assert isinstance(col.sched, Scheduler) and col.sched.today == day
                preset = col.decks.all_config()[0]
                preset["new"]["perDay"] = 0 if day % 7 else NEW_A_WEEK
                col.decks.update_config(preset)
                while queued := col.sched.get_queued_cards().cards:
                    card = anki.cards.Card(col, backend_card=queued[0].card)
                    states = queued[0].states
                    which = np.array([numbers[card.id]])
                    chance = (
                        float(memory.recall(which, day - last_day[which])[0]) if card.reps else 1
                    )
                    passed = random.random() < chance
                    if card.reps and day >= WARM_UP:
                        reviews[day] += 1
                        chances.append(chance)
                    review = (states.good if passed else states.again).normal.review
                    if chooser != "Anki":
                        growth = card.factor / 1000 if passed else 0.3
                        days = max(int(card.ivl * growth + 0.5), 1) if card.reps else 3
                        if chooser == "MemAid" and passed:  # Anki does not fuzz a lapse
                            request = DayRequest(
                                day, days, (card.ivl + 1, 36500), (1, 36500), card.id
                            )
                            days = Calendar(day, counted_in(load)).choose(request)
                        review.scheduled_days = days
                    load[day + review.scheduled_days] += 1
                    memory.answer(
                        which, day - last_day[which], np.array([GOOD if passed else AGAIN])
                    )
                    last_day[which] = day
                    card.timer_started = time.time()
                    rating = CardAnswer.GOOD if passed else CardAnswer.AGAIN
                    col.sched.answer_card(
                        col.sched.build_answer(card=card, states=states, rating=rating)
                    )
                _let_a_day_pass(col)
    smooth = np.convolve(reviews[WARM_UP:], np.full(15, 1 / 15), "valid")
    return float(np.sqrt(np.mean((reviews[WARM_UP + 7 : -7] / smooth - 1) ** 2))), float(
        np.mean(chances)
    )


def _let_a_day_pass(col: Collection) -> None:
    db = database(col)
    db.execute("update col set crt = crt - 86400")
    db.execute("delete from revlog")  # SM-2 does not read it
    db.execute(
        "update cards set data = json_replace(data, '$.lrt', data ->> '$.lrt' - 86400) where reps"
    )


def main() -> None:
    with ProcessPoolExecutor() as pool:
        results = np.array(list(pool.map(study, *zip(*product(CHOOSERS, SEEDS), strict=True))))
    print("| Day chosen by | Unevenness | Recall |\n|---|---|---|")
    for chooser, (uneven, recall) in zip(
        CHOOSERS, results.reshape(len(CHOOSERS), -1, 2).mean(axis=1), strict=True
    ):
        print(f"| {chooser} | {uneven:.1%} | {recall:.2%} |")


if __name__ == "__main__":
    main()
