"""Read-only queries. Each starts with `select`, because any other word clears Anki's undo queue."""

import json
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
from anki.collection import Collection
from anki.dbproxy import DBProxy
from anki.decks import DeckId

from ..scheduler.errors import CancelledError, Progress
from ..scheduler.history.log import HIGHEST_ID, LOWEST_ID
from ..scheduler.table import Ints

# A query on any thread holds up the interface's own queries, so each is kept to a few ms.
PAGE = 4000


def database(col: Collection) -> DBProxy:
    if col.db is None:
        raise CancelledError  # the profile closed, or a full sync began, under a background job
    return col.db


def config_value(col: Collection, key: str) -> Any:
    """None if unset. For such a key `col.get_config` builds a backtrace, which can take 100 ms."""
    return json.loads(
        database(col).scalar("select cast(val as text) from config where key = ?", key) or "null"
    )


def deck_named(col: Collection, name: str) -> DeckId | None:
    """In any letter case. For an unknown name, `id_for_name` is as slow as `get_config` is."""
    stored = unicodedata.normalize("NFC", name).replace("::", "\x1f")
    deck: DeckId | None = database(col).scalar("select id from decks where name = ?", stored)
    return deck


def id_list(ids: Iterable[int]) -> str:
    return ",".join(str(int(one)) for one in ids)


def select_numbers(col: Collection, columns: Sequence[str], source: str, *values: int) -> Ints:
    """[row, column], in order of the first. `values` are for the question marks in `source`.

    One string crosses from Anki's backend, which is faster than rows.
    """
    query = f"select group_concat({_joined(tuple(columns))}) from {source}"
    text = database(col).scalar(query, *values) or ""
    rows = np.fromstring(text, dtype=np.int64, sep=",").reshape(-1, len(columns))
    return rows[rows[:, 0].argsort(kind="stable")] if len(rows) > 1 else rows


@cache
def _joined(columns: tuple[str, ...]) -> str:
    return f"printf('{','.join(['%d'] * len(columns))}', {', '.join(columns)})"


def page_after(table: str, last_id: int, until: int = HIGHEST_ID) -> str:
    ids = f"id > {last_id} and id <= {until}"
    return f"(select * from {table} where {ids} order by id limit {PAGE})"


def pages(col: Collection, table: str, columns: list[str], progress: Progress) -> Iterator[Ints]:
    """A whole table in order of its first column, the id. The last page may be empty."""
    last_id = LOWEST_ID
    while True:
        progress(0.0)
        page = select_numbers(col, columns, page_after(table, last_id))
        yield page
        if len(page) < PAGE:
            return
        last_id = int(page[-1, 0])
