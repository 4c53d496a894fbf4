"""The shipped script, in Node, beside the Python that it repeats."""

import json
import random
from collections import Counter
from dataclasses import replace
from datetime import timedelta
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from cards import (
    add_new,
    add_review,
    all_cards,
    answer_without_memaid,
    filtered_deck,
    let_days_pass,
    set_options,
    study_date,
)
from google.protobuf.json_format import MessageToDict, ParseDict
from planning import (
    DEFAULTS,
    EVERYTHING,
    apply_plan,
    bring_forward,
    decision,
    in_days,
    intervals,
    profile_for,
    propose,
    with_config,
)
from systems import needs_node

from memaid.collection.cards import read_scheduled_cards
from memaid.collection.custom_scheduling import has_loader, set_loader
from memaid.collection.private_api import scheduling_states
from memaid.collection.states import override
from memaid.phones import export
from memaid.phones.publishing import FILE_NAME, is_published, publish, withdraw
from memaid.phones.status import answers_elsewhere
from memaid.scheduler.grades import AGAIN, EASY, GOOD, HARD
from memaid.scheduler.history.days import DAY_MS, now_ms
from memaid.scheduler.intervals.due_day import days_in
from memaid.scheduler.intervals.tracker import CardTracker
from memaid.scheduler.intervals.workload import Workload
from memaid.scheduler.settings import NETWORKS, Exam, Settings

from harness.phone import PhoneCard, running_phone

TODAY = study_date()
KINDS = ("new", "learning", "review", "relearning")
UNUSUAL = {
    "button_grades": {"again": 0, "hard": 2},
    "grade_factors": [0.8, 0.55, 0.6, 0.85, 0.8, 1.6],
    "desired_retention": 0.95,
    "days_off": [[str(TODAY + timedelta(20)), str(TODAY + timedelta(33))]],
}


def published(col, settings=DEFAULTS, *, author="one", train=False):
    profile = profile_for(col, settings, train=train)
    model = profile.model_for_tomorrow()
    return model, profile.history(), publish(col, model, profile.history(), author=author)


def file_of(col):
    return Path(col.media.dir(), FILE_NAME)


def on_phone(col, card_id):
    card = col.get_card(card_id)
    data = json.loads(card.custom_data or "{}")
    return PhoneCard(card.id, col.decks.name(card.did), card.reps, KINDS[card.type], card.ivl, data)


@pytest.mark.parametrize("config", [{}, UNUSUAL], ids=["defaults", "unusual"])
@pytest.mark.parametrize("network", NETWORKS)
@needs_node
def test_it_gives_the_desktops_intervals_in_every_state_for_weeks_alone(demo_col, network, config):
    col, dice = demo_col, random.Random(0)
    exams = [
        {"deck": col.decks.id(deck), "date": str(TODAY + timedelta(days)), "retention": 0.96}
        for deck, days in (("Arithmetic", 40), ("Arithmetic::Products", 75))
    ]
    exams += [
        {"search": search, "date": str(TODAY + timedelta(days)), "retention": 0.97}
        for search, days in (("tag:kidney", 30), ("tag:kidney or deck:Binary", 60))
    ]
    col.tags.bulk_add(sorted(col.find_notes(""))[::3], "kidney")
    settings = DEFAULTS.overridden(config | {"network": network, "exams": exams * bool(config)})
    set_options(col, "Binary", rev={"maxIvl": 90}, easyDaysPercentages=[1, 1, 0.5, 1, 1, 0, 1])
    set_options(col, "Arithmetic::Squares", new={"delays": [10, 2880]}, lapse={"delays": [1440]})
    ids = dice.sample(col.find_cards(""), 120)
    ids += [add_review(col, past=None, elapsed=days) for days in (5, 20, 50)]
    for card in ids[:30]:
        answer_without_memaid(col, card, dice.choice([1, 3]))
    model, history, _ = published(col, settings, train=True)
    cards, today = read_scheduled_cards(col, model), model.today()
    tracker = CardTracker.of(model.policy, model.predictor, history, cards, today=today)
    workload, phone_cards = (
        Workload(cards, today, days_in(settings.days_off)),
        [on_phone(col, c) for c in ids],
    )
    close, same_day, seen = [], [], Counter()
    with running_phone(file_of(col)) as phone:
        for wait in (0, 0, 1, 3, 3, 10, 25, 25, 55):
            workload.begin_day(day := today + wait)
            for card in dice.sample(phone_cards, 70):
                which = cards.id.searchsorted([card.id])
                shown, ours = (
                    phone.show(card, now_ms() + wait * DAY_MS),
                    tracker.intervals(which, day),
                )
                close += [
                    abs(a - b) <= max(1, 0.03 * b)
                    for a, b in zip(shown.intervals, ours.days[0], strict=True)
                ]
                (buttons,) = ours.buttons(np.array([day]), cards[which])
                if (
                    shown.intervals == buttons.days
                    and max(buttons.days) < 300
                    and not any(buttons.uncut)
                ):
                    chosen = workload.calendar(which[0]).choose_for_buttons(buttons)
                    same_day += [a == b for a, b in zip(shown.days, chosen, strict=True) if a]
                assert card.kind != "new" or not shown.days[GOOD]
                seen[card.kind] += 1
                phone.press(card, shown, button := dice.choice([0, 1, 2, 2, 2, 3]))
                tracker.answer(which, day, np.array([button]), np.array([shown.days[button]]))
    assert min(seen[kind] for kind in KINDS) > 10
    assert np.mean(close) >= 0.99
    assert len(same_day) > 500
    assert np.mean(same_day) >= 0.99


@needs_node
def test_its_answers_spread_over_the_days_that_the_plan_has_room_on(col):
    shaky = ((1, 1), (3, 3), (8, 1), (9, 3))
    cards = [on_phone(col, add_review(col, "Course", shaky)) for _ in range(80)]
    exams = [{"deck": col.decks.id("Course"), "date": in_days(20), "retention": 0.99}]

    def good_days(full, minutes):
        for days in full:
            for _ in range(12):  # a minute's worth
                add_review(col, past=None, interval=days, elapsed=0)
        published(col, settings := with_config(exams=exams, minutes_per_day=minutes))
        with running_phone(file_of(col)) as phone:
            shown = [phone.show(card, now_ms()) for card in cards]
        assert all(it.days[1:] == sorted(it.days[1:]) for it in shown)
        load = Counter(it.days[GOOD] for it in shown)
        assert decision(col, cards[0].id, settings).days[GOOD] in load
        return load, "memE" in shown[0].data[GOOD]

    load, is_cut = good_days([], None)
    assert is_cut
    assert set(load) == set(range(13, 20))
    assert max(load.values()) < 22
    assert set(good_days([13, 14, 19], 1)[0]) == {15, 16, 17, 18}
    assert set(good_days([12, 15, 16, 17, 18], 1)[0]) == {11}
    load, is_cut = good_days([9, 10, 11], 1)
    assert min(load) >= 20
    assert not is_cut


@needs_node
def test_whatever_it_cannot_be_sure_of_is_left_to_anki(col):
    known, hidden = add_review(col), add_review(col, "Off::Below")
    published(col, Settings(excluded_decks=(col.decks.id("Off"),)))
    card, now = on_phone(col, known), now_ms()
    with running_phone(file_of(col)) as phone:
        assert not phone.show(on_phone(col, hidden), now)
        assert not phone.show(replace(card, deck="Made on the phone"), now)
        assert not phone.show(replace(card, data={"x": "y" * 40}), now)
        assert not phone.show(card, now + 61 * DAY_MS)
        shown = phone.show(replace(card, data={"v": "reschedule"}), now + 60 * DAY_MS)
        assert [data["v"] for data in shown.data] == ["reschedule"] * 4
        phone.press(card, phone.show(card, now), GOOD)
        assert phone.show(card, now)
        assert not phone.show(replace(card, answers=card.answers + 1), now)  # answered without it
        assert not phone.show(replace(card, data={"memaid": card.data["memaid"][:-3]}), now)
    published(col, Settings(network="classic"))
    with running_phone(file_of(col)) as phone:
        assert not phone.show(card, now)


@needs_node
def test_a_phones_answer_counts_as_memaids_own_and_survives_a_move(col):
    strict = Settings(desired_retention=0.95)
    card = on_phone(col, add_review(col))
    published(col, strict)
    with running_phone(file_of(col)) as phone:
        shown = phone.show(card, now_ms())

    def as_on_phone(states, _card):
        states.good.normal.review.scheduled_days = shown.days[GOOD]
        states.good.custom_data = json.dumps(shown.data[GOOD], separators=(",", ":"))

    answer_without_memaid(col, card.id, 3, as_on_phone)
    profile = profile_for(col, strict)
    assert answers_elsewhere(col, profile.follower.samples, since=0) == (1, 0, 1)
    assert decision(col, card.id, strict).notes[0].earlier_pace == shown.data[GOOD]["memP"][1] < 100
    assert not len(propose(col, strict, EVERYTHING).moving)
    assert apply_plan(col, Settings(desired_retention=0.7), EVERYTHING)
    assert on_phone(col, card.id).data == shown.data[GOOD]


@needs_node
def test_cards_answered_there_come_back_when_more_minutes_end_their_wait(col):
    cards = [on_phone(col, add_review(col)) for _ in range(40)]
    published(col)
    with running_phone(file_of(col)) as phone:
        for card in cards:
            shown = phone.show(card, now_ms())

            def as_on_phone(states, _card, shown=shown):
                states.good.normal.review.scheduled_days = 30
                states.good.custom_data = json.dumps(shown.data[GOOD], separators=(",", ":"))

            answer_without_memaid(col, card.id, 3, as_on_phone)
    let_days_pass(col, 35)
    assert apply_plan(col, with_config(minutes_per_day=1)) > 20
    published(col)
    waiting = on_phone(col, col.find_cards("prop:due>0")[0])
    with running_phone(file_of(col)) as phone:
        assert "memaid" in phone.show(waiting, now_ms()).data[GOOD]
    apply_plan(col)
    assert len(col.find_cards("is:due")) == 40


@needs_node
def test_the_file_holds_no_card_text_and_deck_names_stay_text(col):
    names = ['"]); throw 1; //', "</script>\u2028é\\", "__proto__"]
    cards = [add_review(col, name, text="a secret") for name in names]
    before = all_cards(col)
    published(col)
    assert all_cards(col) == before
    assert "secret" not in file_of(col).read_text(encoding="ascii")
    with running_phone(file_of(col)) as phone:
        assert all(phone.show(on_phone(col, card), now_ms()) for card in cards)


@needs_node
def test_a_file_short_of_room_holds_what_anki_shows_first_in_each_deck(demo_col, monkeypatch):
    monkeypatch.setattr(export, "LARGEST_FILE", 80_000)
    abandoned = demo_col.decks.id("Binary")
    demo_col.db.execute("update cards set due = due - 500 where type = 2 and did = ?", abandoned)
    published(demo_col)
    assert 79_000 < file_of(demo_col).stat().st_size < 80_200
    for deck in (abandoned, demo_col.decks.id("Arithmetic::Products")):
        by_due = demo_col.db.list(
            "select id from cards where type = 2 and did = ? order by due", deck
        )
        with running_phone(file_of(demo_col)) as phone:
            held = [bool(phone.show(on_phone(demo_col, card), now_ms())) for card in by_due[::10]]
        assert held == sorted(held, reverse=True)
        assert 1 < sum(held) < len(held)


@needs_node
def test_an_old_state_makes_way_for_other_codes_data(col):
    card = on_phone(col, add_review(col))
    published(col)
    with running_phone(file_of(col)) as phone:
        phone.press(card, phone.show(card, now_ms()), GOOD)
        theirs = {"v": "v4.0", "s": 12.34, "d": 5.67}
        assert phone.data_left(replace(card, data=card.data | theirs), now_ms()) == [theirs] * 4


def with_exams(*searches):
    """The first in twelve days, and then one every ten."""
    days = (TODAY + timedelta(12 + 10 * k) for k in range(len(searches)))
    exams = (Exam(None, day, 0.99, search) for day, search in zip(days, searches, strict=True))
    return Settings(exams=tuple(exams), desired_retention=0.7)  # so that Easy would pass it


def tag(col, cards, name):
    col.tags.bulk_add([col.get_card(card).nid for card in cards], name)


def is_cut_for_an_exam(phone, card):
    return phone.show(card, now_ms()).intervals[EASY] < 12


@needs_node
def test_a_search_exam_covers_cards_that_are_started_or_unsuspended_on_the_phone(col):
    weak = ((1, 1), (1, 1), (1, 1), (2, 3))
    suspended, untagged = (add_review(col, past=weak, interval=8) for _ in range(2))
    new, untagged_new = (add_new(col) for _ in range(2))
    tag(col, [suspended, new], "kidney")
    col.sched.suspend_cards([suspended])
    published(col, with_exams("tag:kidney"))
    with running_phone(file_of(col)) as phone:
        cards = (suspended, new, untagged, untagged_new)
        cut = [is_cut_for_an_exam(phone, on_phone(col, card)) for card in cards]
    assert cut == [True, True, False, False]


@needs_node
@pytest.mark.parametrize("first", ["deck", "search"])
def test_the_earliest_exam_comes_first_whether_on_a_deck_or_a_search(col, first):
    card = add_review(col, "Organs::Kidney", past=((1, 3), (5, 4), (30, 4)), interval=90)
    exams = list(with_exams("front", "front").exams)
    on_deck = int(first != "deck")
    exams[on_deck] = replace(exams[on_deck], deck=col.decks.id("Organs"), search="")
    published(col, settings := Settings(exams=tuple(exams)))
    with running_phone(file_of(col)) as phone:
        shown = phone.show(on_phone(col, card), now_ms())
    assert shown.intervals[GOOD] == intervals(col, card, settings)[GOOD] < 12


@needs_node
def test_exams_with_more_cards_than_there_is_room_for_keep_the_earliest(demo_col, monkeypatch):
    col = demo_col
    published(col)
    fixed = file_of(col).read_text("ascii").index(',"examCards"')
    monkeypatch.setattr(export, "LARGEST_FILE", fixed + 3000)
    early = add_new(col)
    published(col, with_exams(f"cid:{early}", "deck:*"))
    assert file_of(col).stat().st_size < fixed + 3100
    with running_phone(file_of(col)) as phone:
        assert is_cut_for_an_exam(phone, on_phone(col, early))


@pytest.mark.parametrize("author", ["one", "two"])
def test_a_card_that_joins_an_exam_changes_the_file_whoever_wrote_it(col, author):
    card = add_review(col)
    settings = with_exams("tag:kidney")
    published(col, settings)
    tag(col, [card], "liver")
    assert not published(col, settings, author=author)[2]
    tag(col, [card], "kidney")
    assert published(col, settings, author=author)[2]


def test_a_second_desktop_rewrites_the_file_only_when_it_knows_more(demo_col):
    card = add_review(demo_col)
    assert published(demo_col)[2]
    assert not published(demo_col)[2]
    assert not published(demo_col, author="two", train=True)[2]
    behind = demo_col.mod
    answer_without_memaid(demo_col, card, 3)
    assert published(demo_col, author="two")[2]
    demo_col.undo()
    demo_col.db.execute("update col set mod = ?", behind)  # the first has not synced that answer
    assert not published(demo_col)[2]


@pytest.mark.parametrize("own", ["", "// mine", "states.good = 1;\r\n\n  ", "é /* MemAid */\n"])
def test_a_persons_own_code_is_kept_byte_for_byte(col, own):
    col.set_config("cardStateCustomizer", own)
    for _ in range(2):
        set_loader(col, present=True)
        code = col.get_config("cardStateCustomizer")
        assert code.startswith(own)
        assert code.count(FILE_NAME) == 1
    set_loader(col, present=False)
    assert col.get_config("cardStateCustomizer") == own


def test_own_code_after_a_loader_that_lost_its_end_is_kept(col):
    set_loader(col, present=True)
    edited = col.get_config("cardStateCustomizer").replace("/* MemAid end */", "let mine = 1;")
    col.set_config("cardStateCustomizer", edited)
    for present in (True, True, False):
        set_loader(col, present=present)
    assert col.get_config("cardStateCustomizer") == edited


def test_switching_off_leaves_a_file_that_does_nothing_and_switching_on_replaces_it(col):
    add_review(col)
    withdraw(col)
    assert not file_of(col).exists()
    published(col)
    set_loader(col, present=True)
    withdraw(col)
    (line,) = file_of(col).read_text("utf-8").splitlines()
    assert line.startswith("//")
    assert not (has_loader(col) or is_published(col))
    assert published(col, author="another")[2]
    assert is_published(col)


@needs_node
def test_a_card_with_no_log_earns_nothing_there_by_being_brought_forward(col):
    moved, left = (add_review(col, past=None, interval=200, elapsed=20) for _ in range(2))
    bring_forward(col, col.find_cards("prop:due>0"))
    published(col)
    with running_phone(file_of(col)) as phone:
        shown, twins = (phone.show(on_phone(col, card), now_ms()) for card in (moved, left))
    assert shown.intervals == twins.intervals
    assert "memM" in col.get_card(moved).custom_data
    assert set(shown.data[GOOD]) == {"memaid", "memE"}


@pytest.mark.parametrize("network", NETWORKS)
@needs_node
def test_it_skips_the_steps_that_the_desktop_would_for_days_alone(col, network):
    dice = random.Random(0)
    set_options(col, "Days", new={"delays": [10, 4320]}, lapse={"delays": [10, 8640]})
    set_options(col, "Capped", new={"delays": [10, 2880]}, rev={"maxIvl": 1})
    decks = ["Default", "Days", "Capped", "Exam"] * 5
    ids = [add(col, deck) for deck in decks for add in (add_new, add_review)]
    for card in dice.sample(ids, 15):
        answer_without_memaid(col, card, 1)
    exams = [{"deck": col.decks.id("Exam"), "date": in_days(8), "retention": 0.97}]
    settings = with_config(network=network, skip_steps=True, exams=exams, desired_retention=0.88)
    model, history, _ = published(col, settings)
    cards, today = read_scheduled_cards(col, model), model.today()
    tracker = CardTracker.of(model.policy, model.predictor, history, cards, today=today)
    phone_cards = [replace(on_phone(col, card), has_many_steps=True) for card in ids]
    seen, crowded = Counter(), set()
    with running_phone(file_of(col)) as phone:
        for wait, card in product((0, 0, 1, 1, 4, 4, 9, 9), phone_cards):
            which = cards.id.searchsorted([card.id])
            shown = phone.show(card, now_ms() + wait * DAY_MS)
            if network == "classic" and "memE" in card.data:
                crowded.add(card.id)  # an exam's note took the room of the calibrated memory
            if card.kind != "review" and card.id not in crowded:
                assert shown.days[AGAIN] == shown.days[HARD] == 0
                seen[bool(shown.days[GOOD]), bool(tracker.skips_steps(which, today + wait)[0])] += 1
            phone.press(card, shown, button := dice.choice([0, 1, 1, 2, 2]))
            tracker.answer(which, today + wait, np.array([button]), np.array([shown.days[button]]))
    assert min(seen[True, True], seen[False, False]) > 40
    assert seen[True, False] + seen[False, True] <= 2  # a phone's memory is rounded


@pytest.mark.parametrize("fsrs", [False, True])
@needs_node
def test_a_skipped_step_leaves_ankis_states_as_the_desktop_does(col, fsrs):
    col.set_config("fsrs", fsrs)
    steps = {"delays": [10, 20]}
    set_options(col, "Deck", new=steps | {"initialFactor": 2100}, lapse=steps, desiredRetention=0.7)
    ids = [add(col, "Deck") for add in (add_new, add_review) * 3]
    for card in ids[1::2]:
        answer_without_memaid(col, card, 1)
    published(col, with_config(skip_steps=True, desired_retention=0.7))
    cards = [on_phone(col, card) for card in ids]
    filtered_deck(col, "Filtered", f"cid:{ids[2]},{ids[3]}")
    filtered_deck(col, "Preview", f"cid:{ids[4]},{ids[5]}", reschedule=False)
    with running_phone(file_of(col)) as phone:
        for card in cards:
            ours = scheduling_states(col, card.id)
            sent = MessageToDict(ours, always_print_fields_with_no_presence=True)
            once = phone.change_states(card, now_ms(), sent)
            assert phone.change_states(card, now_ms(), once) == once  # as after a redraw
            theirs = ParseDict(once, type(ours)())
            assert theirs.good.normal.HasField("review") == (card.id in ids[:4])
            override(ours, [1] * 4, col.get_card(card.id), skip_steps=True)
            override(theirs, [1] * 4, col.get_card(card.id))
            assert theirs == ours


@needs_node
def test_under_classic_a_cards_state_outlives_switching_skipping_on_and_off(col):
    off = Settings(network="classic", desired_retention=0.7)
    without, carrying, crowded = (
        replace(on_phone(col, add_new(col)), has_many_steps=True) for _ in range(3)
    )
    crowded.data = {"v": "reschedule"}
    for settings, cards in ((off, [without]), (replace(off, skip_steps=True), [carrying, crowded])):
        published(col, settings)
        with running_phone(file_of(col)) as phone:
            for card in cards:
                phone.press(card, phone.show(card, now_ms()), HARD)
    with running_phone(file_of(col)) as phone:
        skips = [bool(phone.show(it, now_ms()).days[GOOD]) for it in (without, carrying, crowded)]
    assert skips == [False, True, False]
    published(col, off)
    with running_phone(file_of(col)) as phone:
        assert phone.show(carrying, now_ms()).days[GOOD] == 0
