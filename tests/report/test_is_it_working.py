"""The verdicts on recall, and the causes that they name."""

from dataclasses import replace

import numpy as np
import pytest
from cards import DAY_MS, add_review, set_options
from planning import DEFAULTS, source_of

from memaid.learning.store import IntervalRecord
from memaid.report.calibration import calibration, period_to_judge
from memaid.report.reviews import Reviews
from memaid.report.working import recall_over_time
from memaid.scheduler.errors import no_progress
from memaid.scheduler.settings import Settings


def text_of(section, source):
    return " ".join(block.get("text", "") for block in section(source, no_progress))


def add_reviews(col, *, cards, failing, gap=4, interval=4, deck="Default"):
    """Each card has ten reviews, of which so many fail, and on days that differ by card."""
    for number in range(cards):
        past = [(gap, 1 if (k + number) % 10 < failing else 3) for k in range(10)]
        card = add_review(col, deck, past=past, elapsed=gap)
        col.db.execute("update revlog set ivl = ? where cid = ?", interval, card)


def as_set_by_memaid(source):
    ids = source.history.answers.id.tolist()
    return replace(source, records={it: IntervalRecord(it, "calibrated", 4, 4, 0.9) for it in ids})


@pytest.mark.parametrize(
    ("cards", "failing", "words"),
    [
        (20, 1, "Your recall is on target."),
        (2, 2, "It is too early to tell."),
        (20, 2, "well below target."),
        (20, 0, "well above target."),
    ],
)
def test_the_verdict_allows_for_chance(col, cards, failing, words):
    add_reviews(col, cards=cards, failing=failing)
    text = text_of(recall_over_time, source_of(col))
    assert words in text
    assert ("another scheduler" in text) == ("well" in words)


@pytest.mark.parametrize(
    ("odd_ones", "words"),
    [
        ({"failing": 5, "interval": 1, "gap": 4}, "overdue cards. 52% of these reviews came well"),
        ({"failing": 5, "interval": 1, "gap": 1}, "do not last a day"),
        ({"failing": 0, "interval": 30}, "studying ahead"),
        ({"failing": 0, "deck": "Capped"}, "the maximum interval"),
        ({"failing": 5}, "harder for you than MemAid expected"),
        ({"failing": 0}, "easy for you"),
    ],
)
def test_the_cause_is_found_in_the_reviews_that_miss(col, odd_ones, words):
    set_options(col, "Capped", rev={"maxIvl": 4})
    add_reviews(col, cards=20, failing=1)
    add_reviews(col, cards=2, failing=1, interval=1)  # overdue, but not to blame
    add_reviews(col, cards=20, **odd_ones)
    _, cause, *others = recall_over_time(as_set_by_memaid(source_of(col)), no_progress)
    assert words in cause["text"]
    assert "paragraph" not in [block["type"] for block in others]


def test_no_other_scheduler_is_blamed_where_only_the_records_are_missing(col):
    add_reviews(col, cards=20, failing=3)
    source = replace(source_of(col, Settings(network="classic")), memaid_has_scheduled=True)
    text = text_of(recall_over_time, source)
    assert "another scheduler" not in text
    assert "cause is the classic network" in text


def stop_failing(col, days):
    """On five cards in six, which takes the demo's recall from 88% to 98%."""
    now = col.db.scalar("select max(id) from revlog")
    cards = "select id from (select id, row_number() over (order by id) n from cards) where n % 6"
    changed = f"id > {now - days * DAY_MS} and cid in ({cards})"
    col.db.execute(f"delete from revlog where type = 2 and {changed}")
    col.db.execute(f"update revlog set ease = 3, ivl = 1 where type = 1 and ease = 1 and {changed}")


def test_a_change_in_answering_is_named_even_if_it_has_just_begun(demo_col):
    stop_failing(demo_col, 22)
    text = text_of(calibration, source_of(demo_col))
    assert text.startswith("Your recall is well above what MemAid predicts")
    assert "a change in how you answer" in text


@pytest.mark.parametrize(
    ("at_first", "lately", "reviews", "is_off"),
    [(0, 0, 3000, False), (0.08, 0, 1000, False), (0, 0.05, 1000, True), (0.08, 0.05, 3000, True)],
)
def test_a_miss_that_is_over_is_not_held_against_the_network(
    demo_history, at_first, lately, reviews, is_off
):
    answers = demo_history.answers
    rows = np.flatnonzero(answers.is_test)
    rows = rows[answers.id[rows].argsort()[-3000:]]
    recall = np.repeat(answers.passed[rows].reshape(3, -1).mean(axis=1), 1000)
    predicted = recall - np.repeat([at_first, at_first, lately], 1000)
    judged = period_to_judge(Reviews.at(answers, rows, predicted))
    assert (len(judged), judged.is_off) == (reviews, is_off)


def test_the_network_goes_on_learning_but_never_from_what_it_is_to_predict(demo_col):
    stop_failing(demo_col, 75)
    source = source_of(demo_col)
    holdout = source.holdout(no_progress)
    answers = source.history.answers

    def chances():
        return holdout.while_learning(source.history, DEFAULTS, trends=source.model.trends)

    latest = answers.id[holdout.rows].argsort()[-300:]
    before = chances()
    assert before[latest].mean() > holdout.chances[latest].mean() + 0.005
    last_of_their_cards = [row for row in holdout.rows[latest] if row in source.history.last_rows]
    answers.grade[last_of_their_cards] = 0
    assert (chances() == before).all()
