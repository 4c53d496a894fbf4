"""With `skip_steps`, on real cards: when Good graduates, and what Anki then stores."""

import random
from collections import Counter
from dataclasses import replace

import pytest
from cards import (
    add_new,
    add_review,
    all_cards,
    answer_without_memaid,
    drop_queue,
    filtered_deck,
    let_days_pass,
    log_ids,
    set_options,
)
from planning import (
    DEFAULTS,
    EVERYTHING,
    answer_with_memaid,
    decision,
    in_days,
    profile_for,
    propose,
    way_back,
    with_config,
)

from memaid.collection.answering import read_card_history
from memaid.collection.memaids_dates import Trial
from memaid.collection.private_api import scheduling_states
from memaid.collection.states import leads_to_review, override
from memaid.scheduler.settings import NETWORKS

DAY = 1440  # minutes
SKIPPING = with_config(skip_steps=True, desired_retention=0.7)


def press(col, card, button, settings=SKIPPING):
    drop_queue(col)
    answer_with_memaid(col, card, button, settings=settings)
    return col.get_card(card)


def with_steps(col, deck, steps, **options):
    set_options(col, deck, new={"delays": steps}, lapse={"delays": steps}, **options)


def new_or_lapsed(col, deck, is_lapsed):
    if not is_lapsed:
        return add_new(col, deck)
    drop_queue(col)
    answer_without_memaid(col, card := add_review(col, deck), 1)
    return card


def offered(col, card, settings, profile=None):
    made = decision(col, card, settings, profile)
    states = scheduling_states(col, card)
    override(states, made.days, col.get_card(card), made.notes, skip_steps=made.skips_steps)
    return states


@pytest.mark.parametrize("fsrs", [False, True])
@pytest.mark.parametrize("is_lapsed", [False, True])
def test_a_card_is_stored_as_if_anki_had_graduated_it(col, fsrs, is_lapsed):
    def stored(card):
        last = col.db.first(
            "select ease, factor, type, ivl from revlog where cid = ? order by id desc", card.id
        )
        assert last[-1] == card.ivl == card.due - col.sched.today
        kept = card.type, card.queue, card.factor, card.lapses, card.left, card.odid, card.odue
        return kept, str(card.memory_state), last[:-1], card.note().tags

    col.set_config("fsrs", fsrs)
    leech = {"leechFails": 1, "leechAction": 1}
    for deck, steps in (("Many", [10, 20, 30]), ("One", [10])):
        new = {"delays": steps, "initialFactor": 2100}
        set_options(col, deck, new=new, lapse={"delays": steps} | leech)
    skipping, filtered, twin = (new_or_lapsed(col, it, is_lapsed) for it in ("Many", "Many", "One"))
    filtered_deck(col, "Filtered", f"cid:{filtered}")
    assert col.get_card(filtered).odid
    expected = stored(press(col, twin, 3, DEFAULTS))
    before = all_cards(col), log_ids(col)
    assert stored(press(col, skipping, 3)) == expected
    col.undo()
    assert (all_cards(col), log_ids(col)) == before
    assert stored(press(col, filtered, 3)) == expected
    assert col.get_card(filtered).did == col.decks.id("Many")


def test_a_preview_stays_a_preview(col):
    card = add_new(col)
    filtered_deck(col, "Preview", "is:new", reschedule=False)
    assert decision(col, card, SKIPPING).skips_steps
    assert offered(col, card, SKIPPING) == scheduling_states(col, card)


def test_good_keeps_its_step_if_other_code_has_left_no_ease_to_take(col):
    card = col.get_card(add_new(col))
    states = scheduling_states(col, card.id)
    states.easy.CopyFrom(states.good)
    override(states, [1, 2, 3, 4], card, skip_steps=True)
    assert not leads_to_review(states.good)


@pytest.mark.parametrize("network", NETWORKS)
@pytest.mark.parametrize(
    ("is_lapsed", "steps", "days"),
    [(False, [1, 10], 1), (False, [1, 10, 5 * DAY], 5), (True, [10, 3 * DAY], 3)],
)
def test_it_goes_by_the_chance_of_recall_after_the_longest_step(
    col, network, is_lapsed, steps, days
):
    set_options(col, "Deck", **{"lapse" if is_lapsed else "new": {"delays": steps}})
    card = new_or_lapsed(col, "Deck", is_lapsed)
    answer_without_memaid(col, card, 3)
    model = profile_for(col).model
    _, history, now = read_card_history(col, card, model)
    (recall,) = model.recall(history, replace(now, state=now.as_left.on(model.today() + days)))
    col.undo()
    for margin, graduates in ((-0.001, True), (0.001, False)):
        settings = replace(SKIPPING, network=network, desired_retention=recall + margin)
        assert leads_to_review(offered(col, card, settings).good) == graduates


def test_a_card_that_would_fall_short_in_a_near_exam_keeps_its_steps(col):
    card = add_new(col, "Kidney")

    def skips(days, retention, deck="Kidney"):
        exam = {"deck": col.decks.id(deck), "date": in_days(days), "retention": retention}
        return decision(col, card, with_config(skip_steps=True, exams=[exam])).skips_steps

    assert not skips(7, 0.99)
    assert skips(7, 0.7)
    assert skips(7, 0.99, "Liver")
    assert skips(8, 0.99)  # the buttons bring it back for that one
    assert skips(0, 0.99)


def test_only_good_changes_and_the_buttons_stay_in_order(col):
    def seconds(state):
        normal = state.normal
        if leads_to_review(state):
            return 86400 * normal.review.scheduled_days
        return normal.learning.scheduled_secs + normal.relearning.learning.scheduled_secs

    dice = random.Random(0)
    seen = Counter()
    profile = profile_for(col)
    for case in range(120):
        col.set_config("fsrs", dice.random() < 0.3)
        steps = sorted(dice.sample([1, 10, 600, DAY, 2 * DAY, 4 * DAY, 12 * DAY], 3))
        maximum = dice.choice([3, 12, 36500, 36500])
        retention = dice.choice([0.7, 0.7, 0.9])
        with_steps(col, f"{case}", steps, rev={"maxIvl": maximum}, desiredRetention=retention)
        card = new_or_lapsed(col, f"{case}", dice.random() < 0.4)
        for _ in range(dice.randint(0, 2)):
            answer_without_memaid(col, card, dice.choice([1, 2]))
        exam = {"deck": col.decks.id(f"{case}"), "date": in_days(10), "retention": 0.99}
        off = with_config(
            network=dice.choice(NETWORKS),
            desired_retention=retention,
            days_off=dice.choice([[], [[in_days(dice.randint(2, 9)), in_days(40)]]]),
            exams=dice.choice([[], [], [exam]]),
        )
        usual = offered(col, card, off, profile)
        states = offered(col, card, on := replace(off, skip_steps=True), profile)
        assert not leads_to_review(usual.good)
        assert (states.again, states.hard, states.easy) == (usual.again, usual.hard, usual.easy)
        if leads_to_review(states.good):
            waits = [seconds(it) for it in (states.again, states.hard, usual.good, states.good)]
            assert max(waits) == waits[-1] <= min(seconds(states.easy), 86400 * maximum)
            has_room = maximum > 1000 and not (off.exams or off.days_off)
            assert waits[-1] < seconds(states.easy) or not has_room
            seen["skipped"] += 1
        else:
            assert states == usual
            seen["no room" if decision(col, card, on, profile).step_check.lasts[0] else "weak"] += 1
    assert min(seen[it] for it in ("skipped", "no room", "weak")) >= 10


def test_the_log_reads_it_as_a_graduation_for_reviews_plan_and_hand_back(col):
    set_options(col, "Deck", new={"ints": [2, 4, 0]})
    card = press(col, add_new(col, "Deck"), 3)
    assert card.ivl > 3
    assert not len(propose(col, SKIPPING, EVERYTHING).moving)
    back = way_back(col, Trial(0, ()), SKIPPING).proposal
    assert (back.due - profile_for(col).model.today()).tolist() == [2]
    let_days_pass(col, card.ivl)
    state = decision(col, card.id, SKIPPING).now.state
    assert (state.in_review[0], state.interval[0], state.gap[0]) == (True, card.ivl, card.ivl)
    assert press(col, card.id, 3).ivl > card.ivl
