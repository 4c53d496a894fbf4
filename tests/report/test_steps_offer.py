"""The person's own figures with which Plan offers to skip steps."""

from dataclasses import replace

from cards import add_new, add_review, log_row, set_options
from planning import planner, with_config

from memaid.report import steps_offer as offer_module
from memaid.report.steps_offer import steps_offer

LENIENT = with_config(desired_retention=0.8)
# A button, and the step in seconds or the days that it gave. Each answer takes five seconds.
KNOWN = ((3, -600), (3, -1200), (3, 1))
SLIPPED = ((3, -600), (1, -60), (4, 1))
RETRIED = ((1, -60), (4, 1))


def learn(col, answers, *, count=1, days_ago=1, deck="Default"):
    for _ in range(count):
        card = add_review(col, deck, past=None, interval=1, elapsed=days_ago)
        for turn, (button, given) in enumerate(answers):
            log_row(col, card, days_ago - turn / 1000, button, given, 0, 0)
    return card


def offer(col, settings=LENIENT):
    return steps_offer(planner(col, settings).situation, lambda _: None)


def test_it_counts_the_steps_after_good_and_not_the_retries(col):
    assert offer(col) is None
    learn(col, KNOWN, count=9)
    learn(col, RETRIED, count=12, days_ago=2)
    assert offer(col) is None
    learn(col, SLIPPED, count=6)
    assert offer(col) == (
        "In your last 2 days of study, 24 learning steps were for cards that you were likely to "
        "remember anyway. They took 2.0 minutes, 35% of your time, and you failed 6 of them. "
        "That is many, so your steps may be worth keeping."
    )
    assert offer(col, replace(LENIENT, skip_steps=True)) is None
    assert offer(col, replace(LENIENT, desired_retention=0.99)) is None
    col.db.execute("update revlog set time = iif(ease = 4, 600000, 3000)")
    assert offer(col) is None  # too small a share
    col.db.execute("update revlog set time = 0")
    assert "They were 35% of your answers" in offer(col)


def test_it_leaves_out_what_memaid_would_not_skip(col):
    learn(col, KNOWN, count=10)
    learn(col, KNOWN, deck="Left to Anki")
    learn(col, KNOWN, deck="Long steps")
    set_options(col, "Long steps", new={"delays": [1, 10, 9 * 1440]}, rev={"maxIvl": 5})
    learn(col, ((3, -600), (3, 9), (3, 10)), deck="Had long steps")
    set_options(col, "Had long steps", rev={"maxIvl": 5})
    learn(col, KNOWN, deck="Deleted")
    col.decks.remove([col.decks.id("Deleted")])
    text = offer(col, replace(LENIENT, excluded_decks=(col.decks.id("Left to Anki"),)))
    assert "20 learning steps" in text
    assert "you failed none of them" in text


def test_it_reads_only_the_cards_of_the_latest_days(col, monkeypatch):
    for days_ago in range(2, 80, 2):
        learn(col, KNOWN, days_ago=days_ago)
    add_review(col, past=((1, 3),), elapsed=200)
    lapsed = learn(col, KNOWN, days_ago=300)  # its steps are too old to count
    log_row(col, lapsed, 2.01, 1, -600, 1, 1)
    log_row(col, lapsed, 2, 3, 1, -600, 2)
    col.sched.set_due_date([add_new(col) for _ in range(50)], "5")
    situation = planner(col, LENIENT).situation
    asked = []

    def history_of(cards):
        asked.extend(cards)
        return situation.history_of(cards)

    assert "last 30 days of study, 60 " in steps_offer(replace(situation, history_of=history_of))
    assert len(asked) == 31
    monkeypatch.setattr(offer_module, "_MOST_ROWS", 41)  # it reads 73 answers: 23 whole days
    assert "last 23 days of study, 46 " in steps_offer(situation)
