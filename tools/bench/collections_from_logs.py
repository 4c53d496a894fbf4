"""Builds real Anki collections from review logs, for benchmarks."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
from anki.collection import Collection
from anki.decks import DeckId, UpdateDeckConfigs

from memaid.collection.fsrs_optimiser import insert_rows
from memaid.collection.sql import database
from memaid.scheduler.history.days import day_of, days_of, now_ms
from memaid.scheduler.history.log import Log, Snapshot

from pretrain.logs import ROLLOVER_HOUR


def pooled(snapshots: Sequence[Snapshot], rows: int, cards: int = 0) -> Snapshot:
    """Copies of several people's cards, as one log of this size.

    Given a number of cards, each keeps only as many of its first rows as makes both sizes fit.
    """
    parts: list[Log] = []
    total_rows = total_cards = 0
    while total_rows < rows or total_cards < cards:
        snapshot = snapshots[len(parts) % len(snapshots)]
        card = np.searchsorted(snapshot.cards, snapshot.log.card) + total_cards + 1
        parts.append(replace(snapshot.log, card=card))
        total_rows = total_rows + len(card)
        total_cards = total_cards + len(snapshot.cards)
    log = Log.joined(parts)
    log = log[np.argsort(log.card, kind="stable")]
    if cards:
        log = log[log.card <= cards]
        position = np.arange(len(log)) - np.searchsorted(log.card, log.card)
        log = log[np.argsort(position, kind="stable")]
    log = log[:rows]
    log = log[np.argsort(log.id, kind="stable")]
    order = np.arange(len(log))
    log = replace(log, id=np.maximum.accumulate(log.id - order) + order)  # ids must differ
    ids = np.unique(log.card)
    return Snapshot(log, ids, np.ones_like(ids), ROLLOVER_HOUR)


def build_collection(snapshot: Snapshot, path: Path) -> None:
    """Every card is in review in the deck Default, due as its last row says."""
    log = snapshot.log
    cards, newest, rows = np.unique(log.card[::-1], return_index=True, return_counts=True)
    last = log[::-1][newest]
    first_day = day_of(int(log.id[0]), ROLLOVER_HOUR)
    interval = np.maximum(last.interval, 1)
    due = days_of(last.id, ROLLOVER_HOUR) - first_day + interval
    with closing(Collection(str(path))) as col:
        basic = col.models.id_for_name("Basic")
        note = f"notes values (?1,?1,{basic},0,0,'','Card '||?1||char(31)||'Back',?1,0,0,'')"
        insert_rows(col, note, cards[:, None])
        card = "cards values (?1,?1,1,0,0,0,2,2,?2,?3,2500,?4,0,0,0,0,0,'{}')"
        insert_rows(col, card, np.column_stack([cards, due, interval, rows]))
        insert_rows(col, "revlog values (?,?,0,?,?,?,?,?,?)", log.to_rows())
        age = day_of(now_ms(), ROLLOVER_HOUR) - first_day
        database(col).execute("update col set crt = crt - ?", age * 86_400)


def switch_fsrs_on(col: Collection, *, reschedule: bool = False) -> None:
    """As saving the deck options does, which gives every card a memory state."""
    preset = col.decks.get_deck_configs_for_update(DeckId(1)).all_config[0].config
    col.decks.update_deck_configs(
        UpdateDeckConfigs(target_deck_id=1, configs=[preset], fsrs=True, fsrs_reschedule=reschedule)
    )
