"""The time that answers take, counted as Anki's "studied today" counts it: in all decks."""

from __future__ import annotations

from typing import NamedTuple

from anki.collection import Collection

from ..scheduler.history.answer_times import LATELY, RECENT_ANSWERS, AnswerTimes
from ..scheduler.history.days import DAY_MS
from ..scheduler.history.log import LEARNING, MANUAL, RESCHEDULED, Snapshot
from ..scheduler.history.reading import read_history
from ..scheduler.settings import Settings
from ..scheduler.table import Ints
from .cards import HOME_DECK
from .review_log import read_latest_answers, rollover_hour
from .sql import database, select_numbers

_latest_times: dict[tuple[object, ...], AnswerTimes] = {}


def seconds_studied_today(col: Collection) -> float:
    query = f"select total(time) from revlog where id > ? and type not in ({MANUAL}, {RESCHEDULED})"
    return float(database(col).scalar(query, _start_of_today(col))) / 1000


def seconds_lately(col: Collection) -> float | None:
    """On a mean day of study, before today."""
    start = _start_of_today(col)
    seconds: float | None = database(col).scalar(
        f"select total(time) / 1000 / count(distinct (?1 - id) / {DAY_MS}) from revlog"
        f" where id > ?2 and id <= ?1 and type not in ({MANUAL}, {RESCHEDULED})",
        *(start, start - LATELY * DAY_MS),
    )
    return seconds or None


def notes_answered_today(col: Collection) -> list[int]:
    return database(col).list(
        "select distinct nid from cards where id in"
        " (select cid from revlog where id > ? and id <= ? and ease > 0)",
        *(_start_of_today(col), 1000 * col.sched.day_cutoff),
    )


class Started(NamedTuple):
    card: Ints
    deck: Ints  # the home deck


def started_today(col: Collection) -> Started:
    """The cards that were new at an answer today, on any device."""
    firsts = f"select cid from revlog where id > ? and type = {LEARNING} and ease and not lastIvl"
    source = f"cards where id in ({firsts})"
    return Started(*select_numbers(col, ["id", HOME_DECK], source, _start_of_today(col)).T)


def answer_times(col: Collection, settings: Settings) -> AnswerTimes:
    """From before today, so that they stay the same all day. The reviewer asks for each card."""
    start = _start_of_today(col)
    rows = "select id from revlog where id <= ? order by id desc limit ?"
    stamp = database(col).scalar(f"select sum(id) from ({rows})", start, RECENT_ANSWERS)
    key = (col.path, stamp, settings.button_grades)
    if (times := _latest_times.get(key)) is None:
        log = read_latest_answers(col, until=start, count=RECENT_ANSWERS)
        snapshot = Snapshot(log, log.id[:0], log.id[:0], rollover_hour(col))
        history = read_history(snapshot, Settings(button_grades=settings.button_grades))
        _latest_times.clear()
        times = _latest_times[key] = AnswerTimes.of(history.answers)
    return times


def reviews_a_day(col: Collection, settings: Settings) -> float | None:
    """That the person's minutes hold, if they have set any."""
    if settings.minutes_per_day is None:
        return None
    return 60 * settings.minutes_per_day / answer_times(col, settings).review


def _start_of_today(col: Collection) -> int:
    """In ms, as Anki takes it."""
    return 1000 * col.sched.day_cutoff - DAY_MS
