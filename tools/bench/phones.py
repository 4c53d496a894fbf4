"""How far do a phone's intervals drift from the desktop's, and how long does the script take?

Each log is cut at several days. The network trains on what came before, and the phone file is
made. The answers of the next 30 days are then given to the script, and to a desktop that goes on
learning from them. The distance is that between their Good intervals, on cards in review.
"""

from __future__ import annotations

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from memaid.collection.presets import Preset
from memaid.learning.held_samples import HeldSamples
from memaid.learning.online import OnlineScheduler
from memaid.learning.trainer import Trainer
from memaid.phones.export import phone_file
from memaid.phones.state_text import DIGITS, FIELDS, VERSION, digits
from memaid.scheduler.grades import GOOD
from memaid.scheduler.history.answers import History
from memaid.scheduler.history.card_state import CardState
from memaid.scheduler.history.cards import LONGEST_INTERVAL, Cards
from memaid.scheduler.history.reading import read_history
from memaid.scheduler.networks.calibrated.network import Calibrated
from memaid.scheduler.settings import Settings
from memaid.scheduler.table import Floats, pick

from harness.phone import PhoneCard, running_phone
from pretrain.logs import ROLLOVER_HOUR, read_learner
from pretrain.rotate import logs_and_starts, read_start

DAYS = (1, 7, 30)
_CUTS = (0.5, 0.7, 0.9)  # of the answers


def drift(start: Calibrated, history: History, cut: float, file: Path) -> Floats:
    """[review, (day, distance, milliseconds)]"""
    answers = history.answers
    today = int(np.quantile(answers.day, cut))
    past = History.of(answers[answers.day < today])
    ids = np.unique(answers.card)
    rows = past.last_row_of(ids)
    cards = replace(
        Cards.unseen(ids, 0.9),
        deck=answers.deck[answers.card.searchsorted(ids)],
        is_new=rows < 0,
        in_review=pick(past.answers.given, rows) > 0,
        interval=pick(past.answers.given, rows),
        due=pick(past.answers.day + past.answers.given, rows),
    )
    samples = HeldSamples(past, Settings(), ROLLOVER_HOUR)
    trainer = Trainer([start])
    trainer.train(samples)
    preset = Preset(0, 0.9, LONGEST_INTERVAL, (1.0,) * 7, (0, 0, 0))
    decks = {str(deck): (deck, preset) for deck in np.unique(cards.deck).tolist()}
    file.write_text(
        phone_file(trainer.model(samples, today + 1), past, cards, decks=decks, today=today)
    )

    desktop = OnlineScheduler(trainer, samples, cards)
    results = []
    on_phone: dict[int, PhoneCard] = {}
    later = answers[(answers.day >= today) & (answers.day < today + max(DAYS))]
    later = later[later.id.argsort()]
    last_day = today
    with running_phone(file) as phone:
        for k in range(len(later)):
            one = later[k : k + 1]
            which = ids.searchsorted(one.card)
            at = int(one.id[0])
            day = int(one.day[0])
            if day > last_day:
                trainer.train(samples)
                last_day = day
            card = on_phone.setdefault(which[0], PhoneCard(int(one.card[0]), str(one.deck[0])))
            state = desktop.tracker.as_left[which]
            card.kind = "new" if state.first[0] else "review" if state.in_review[0] else "learning"
            shown = phone.show(card, at)
            assert shown
            if card.kind == "review" and one.gap[0]:
                distance = abs(
                    shown.intervals[GOOD] / desktop.intervals(which, at).days[0, GOOD] - 1
                )
                results.append((day - today, distance, shown.milliseconds))
            desktop.answer(which, at, one.button, one.given, one.seconds)
            phone.press(card, shown, int(one.button[0]))
            card.data = _with_interval(card.data, desktop.tracker.as_left[which])
    return np.reshape(results, (-1, 3))


def _with_interval(data: dict[str, Any], state: CardState) -> dict[str, Any]:
    """The person's real scheduler gave the next interval, so the phone's state gets that one."""
    count, text = data["memaid"].split(VERSION, 1)
    fields = FIELDS[Calibrated.kind][:7]
    flags = DIGITS[DIGITS.index(text[0]) & ~2 | 2 * int(state.in_review[0])]
    end = sum(f.width for f in fields)
    interval = digits(fields[-1], state.interval).tobytes().decode()
    return {
        "memaid": f"{count}{VERSION}{flags}{text[1 : end - len(interval)]}{interval}{text[end:]}"
    }


def main() -> None:
    logs, starts = logs_and_starts(__doc__)
    medians = []
    times = []
    with tempfile.TemporaryDirectory() as folder:
        for log in logs:
            history = read_history(read_learner(log), Settings())
            start = read_start(starts, log)
            day, distance, milliseconds = np.vstack(
                [drift(start, history, cut, Path(folder, "phone.js")) for cut in _CUTS]
            ).T
            # Each figure is of the last quarter of that time alone.
            parts = [distance[(day < days) & (day >= days * 3 // 4)] for days in DAYS]
            medians.append([np.median(part) if len(part) else np.nan for part in parts])
            times += milliseconds.tolist()
            print(log.name, len(day), *(f"{median:.1%}" for median in medians[-1]), flush=True)
    print("| Days alone | Median learner | Worst learner |\n|---|---|---|")
    for days, column in zip(DAYS, np.transpose(medians), strict=True):
        print(f"| {days} | {np.nanmedian(column):.1%} | {np.nanmax(column):.1%} |")
    usual, slow = np.quantile(times, [0.5, 0.99])
    print(f"A card takes {usual:.2f} ms, and {slow:.2f} at the 99th percentile.")


if __name__ == "__main__":
    main()
