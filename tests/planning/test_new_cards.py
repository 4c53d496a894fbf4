"""New cards follow the minutes, and pitfall 45. Anki's own queue tells what the limits come to."""

import json
import random
import shutil
import time
from collections import Counter

import pytest
from anki.scheduler import CustomStudyRequest
from cards import add_new, add_review, all_cards, answer_without_memaid, drop_queue, set_options
from planning import in_days, keep_limits, planner, with_config

from memaid.api import InputError, Scheduler
from memaid.cli.main import main
from memaid.collection.deck_limits import set_limits
from memaid.collection.new_card_order import reposition
from memaid.collection.todays_limits import has_our_limits, our_limits
from memaid.report.mends import PutFirst
from memaid.report.plan import Preview
from memaid.report.plan_new_cards import new_card_obstacles, steady_offer
from memaid.scheduler.planning.sharing import TodaysCards

from harness.sync_server import USERS, Device, running_server

TEN_MINUTES = with_config(minutes_per_day=10)


def unseen(col, deck, count, tag=""):
    cards = [add_new(col, deck) for _ in range(count)]
    if tag:
        col.tags.bulk_add([col.get_card(card).nid for card in cards], tag)
    return cards


def queue(col, deck):
    """The new cards that a click on the deck would show."""
    col.decks.select(col.decks.id(deck))
    queued = col.sched.get_queued_cards(fetch_limit=9999).cards
    drop_queue(col)
    return [it.card.id for it in queued if it.card.ctype == 0]


def start(col, cards):
    for card in cards:
        answer_without_memaid(col, card, 4)


def planned(col, settings=TEN_MINUTES):
    return int(planner(col, settings).plan(settings).new_cards[0])


def preview(col, settings):
    it = planner(col, settings)
    made = it.plan(settings)
    return Preview(it, it.wishes(settings), made, made)


def with_exam(days=6, minutes=30, **cards):
    exam = (cards or {"search": "tag:exam"}) | {"date": in_days(days), "retention": 0.9}
    return with_config(minutes_per_day=minutes, exams=[exam])


def change_deck(col, name, **changes):
    col.decks.update_dict(col.decks.by_name(name) | changes)


def test_45_the_day_gets_what_the_minutes_carry_and_the_decks_own_limit_stays(col):
    unseen(col, "Default", 60)
    cards = all_cards(col)
    count = planned(col)
    assert 0 < planned(col, with_config(minutes_per_day=4)) < count < 20
    assert f"That includes {count} new cards." in keep_limits(col, TEN_MINUTES).sentences
    assert has_our_limits(col)
    assert len(queue(col, "Default")) == count
    assert all_cards(col) == cards
    col.crt -= 86_400  # the next day, without MemAid
    col.close()
    col.reopen()
    assert len(queue(col, "Default")) == 20
    assert not has_our_limits(col)


@pytest.mark.parametrize("minutes", [None, 600])
def test_with_ample_minutes_or_none_no_deck_is_written(col, minutes):
    unseen(col, "Default", 30)
    before = col.decks.all()
    keep_limits(col, with_config(minutes_per_day=minutes))
    assert col.decks.all() == before
    keep_limits(col, TEN_MINUTES)
    assert our_limits(col)
    keep_limits(col, with_config(minutes_per_day=minutes))
    assert len(queue(col, "Default")) == 20


def test_there_are_none_while_behind_or_on_a_day_off(col):
    unseen(col, "Default", 30)
    keep_limits(col, with_config(minutes_per_day=10, days_off=[[in_days(0), in_days(0)]]))
    assert not queue(col, "Default")
    for _ in range(60):
        add_review(col, elapsed=40)
    line = keep_limits(col, with_config(minutes_per_day=2))
    assert "New cards wait until you have caught up." in line.sentences
    assert not queue(col, "Default")


def test_today_makes_up_a_little_for_days_that_ran_over_or_under(col):
    for _ in range(130):
        add_review(col, past=None, interval=300)
    unseen(col, "Default", 30)
    it = planner(col, settings := with_config(minutes_per_day=25))
    counts = []
    for lately in (3000, None, 100):
        vars(it.situation)["seconds_lately"] = lately
        counts.append(it.plan(settings).new_cards[0])
    assert counts == sorted(set(counts))
    assert counts[2] - counts[0] <= 5
    for elapsed in (0, 2, 2, 3, 20):
        add_review(col, past=(), elapsed=elapsed)
    assert planner(col).situation.seconds_lately == 7.5


def test_full_days_ahead_leave_no_room_for_the_reviews_that_they_would_bring(col):
    unseen(col, "Default", 30)
    settings = with_config(minutes_per_day=5, excluded_decks=[col.decks.id("Anki's")])
    free = planned(col, settings)
    for day in range(1, 6):
        for _ in range(65):
            add_review(col, "Anki's", past=None, interval=300, elapsed=300 - day)
    assert planned(col, settings) == 0 < free


@pytest.mark.parametrize("seed", range(3))
def test_the_number_holds_whichever_decks_are_clicked_in_whichever_order(col, seed):
    dice = random.Random(seed)
    names = ["Top", "Top::A", "Top::A::Deep", "Top::B", "Other"]
    for name in names:
        unseen(col, name, dice.choice([0, 2, 12, 25]))
        change_deck(col, col.decks.name(col.decks.id(name)), newLimit=dice.choice([None, 3, 40]))
    settings = with_config(minutes_per_day=8)
    count = planned(col, settings)
    keep_limits(col, settings)
    assert len(queue(col, "Top") + queue(col, "Other")) == count > 0
    started = []
    for name in [*dice.sample(names, len(names)), "Top", "Other"]:
        start(col, cards := queue(col, name))
        started += cards
        keep_limits(col, settings, most=count)
    assert len(started) == count


def test_decks_share_by_their_limits_and_take_turns_when_cards_are_few(col):
    for name, limit in (("A", 30), ("B", 10), ("Paused", 0)):
        unseen(col, name, 30)
        change_deck(col, name, newLimit=limit)
    keep_limits(col, TEN_MINUTES)
    a, b, paused = (len(queue(col, name)) for name in ("A", "B", "Paused"))
    assert (a + b, paused) == (planned(col), 0)
    assert abs(a - 3 * b) <= 3
    it = planner(col, TEN_MINUTES)
    made = it.plan(TEN_MINUTES)
    turns = Counter()
    for _ in range(40):
        vars(it.situation)["today"] += 1
        turns.update(
            TodaysCards.of(it.situation, made, most=1).limits | {col.decks.id("Paused"): 0}
        )
    assert turns[col.decks.id("A")] + turns[col.decks.id("B")] == 40
    assert 4 <= turns[col.decks.id("B")] <= 14


def test_subjects_share_but_numbered_chapters_keep_their_order(col):
    courses = ["Uni::BIO 101", "Uni::CHEM 201", "Uni::LAW 150"]
    for name in ("Course::1", "Course::2", "Course::3", *courses):
        unseen(col, name, 25)
    keep_limits(col, TEN_MINUTES)
    decks = {
        col.decks.name(col.get_card(it).did) for it in queue(col, "Course") + queue(col, "Uni")
    }
    assert decks == {"Course::1", *courses}
    col.decks.select(col.decks.id("Course::3"))
    keep_limits(col, TEN_MINUTES)
    assert queue(col, "Course::3")


def test_a_limit_that_the_person_set_for_today_stays_and_takes_its_time(col):
    for name in ("Top::A", "Top::B", "Other"):
        unseen(col, name, 30)
    keep_limits(col, TEN_MINUTES)
    assert queue(col, "Other")
    change_deck(col, "Top", newLimitToday={"limit": 35, "today": col.sched.today})
    keep_limits(col, TEN_MINUTES)
    assert (len(queue(col, "Top")), len(queue(col, "Other"))) == (35, 0)
    assert planned(col) == 35
    keep_limits(col, with_config())
    assert (len(queue(col, "Top")), len(queue(col, "Other"))) == (35, 20)


@pytest.mark.parametrize("deck", ["Top", "Top::A"])
@pytest.mark.parametrize("more", [7, -2])
def test_custom_study_still_changes_the_number(col, deck, more):
    unseen(col, "Top::A", 40)
    keep_limits(col, TEN_MINUTES)
    count = planned(col)
    col.sched.custom_study(CustomStudyRequest(deck_id=col.decks.id(deck), new_limit_delta=more))
    keep_limits(col, TEN_MINUTES)
    assert len(queue(col, deck)) == count + more


def test_a_number_for_a_parent_holds_in_its_subdecks(col):
    unseen(col, "Top::A", 30)
    change_deck(col, "Top", newLimitToday={"limit": 3, "today": col.sched.today})
    keep_limits(col, TEN_MINUTES)
    assert len(queue(col, "Top::A")) == 3


def test_an_old_custom_study_does_not_hand_a_deck_back_to_its_own_limit(col):
    start(col, unseen(col, "Default", 40)[:5])
    change_deck(col, "Default", extendNew=5, newToday=[col.sched.today, 0])
    keep_limits(col, TEN_MINUTES)
    assert len(queue(col, "Default")) == planned(col) < 15


@pytest.mark.parametrize("limit", [0, 20])
def test_a_parents_limit_has_no_hold_on_someone_who_clicks_its_subdecks(col, limit):
    for name in "ABC":
        unseen(col, f"Med::{name}", 25)
    change_deck(col, "Med", newLimit=limit)
    col.decks.select(col.decks.id("Med::C"))
    assert "That includes 60 new cards." in keep_limits(col, with_config(minutes_per_day=200))[0]
    assert [len(queue(col, name)) for name in ("Med::C", "Med")] == [20, limit]


def test_a_deck_that_is_never_opened_gets_only_what_is_over_until_it_is_clicked(col):
    add_review(col, "Studied", interval=60, elapsed=3)
    unseen(col, "Studied", 25)
    col.db.execute("update decks set id = 7 where id = ?", col.decks.id("Abandoned"))
    col.close()
    col.reopen()
    unseen(col, "Abandoned", 25)
    keep_limits(col, TEN_MINUTES)
    assert len(queue(col, "Studied")) == planned(col)
    assert not queue(col, "Abandoned")
    keep_limits(col, TEN_MINUTES)
    assert queue(col, "Abandoned")


def test_the_line_tells_when_the_limit_on_reviews_holds_back_an_exams_cards(col):
    set_options(col, "Default", rev={"perDay": 10})
    for _ in range(8):
        add_review(col)
    unseen(col, "Default", 20, "exam")
    said = " ".join(keep_limits(col, with_exam()).sentences)
    assert len(queue(col, "Default")) == 2
    assert "includes 2 new cards." in said
    assert "on track if you start" in said
    assert "holds back 18 new cards" in said


def test_a_deck_left_to_anki_keeps_its_limit_and_takes_its_time(col):
    unseen(col, "Top::Ours", 30)
    unseen(col, "Top::Anki's", 30)
    change_deck(col, "Top::Anki's", newLimit=4)
    keep_limits(col, with_config(minutes_per_day=10, excluded_decks=[col.decks.id("Top::Anki's")]))
    assert len(queue(col, "Top::Anki's")) == 4
    assert len(queue(col, "Top")) == planned(col)


def test_undo_goes_on_naming_the_last_action_and_none_is_made_up(col):
    cards = unseen(col, "Default", 30)
    keep_limits(col, TEN_MINUTES)
    assert not col.undo_status().undo
    first = our_limits(col)
    col.sched.suspend_cards(cards[:1])
    col.set_user_flag_for_cards(1, cards[1:2])
    col.set_config("unrelated", 1)  # it uses up a step's number
    keep_limits(col, with_config(minutes_per_day=4))
    assert our_limits(col) != first
    assert [col.undo().operation for _ in range(2)] == ["Set Flag", "Suspend"]
    assert our_limits(col) == first


def test_an_exams_cards_go_above_the_limit_once_and_other_decks_keep_theirs(col):
    exam = unseen(col, "Med::Kidney", 100, "exam")
    unseen(col, "Other", 30)
    settings = with_exam(minutes=90)
    keep_limits(col, settings)
    today = queue(col, "Med")
    assert len(today) > 20
    assert today == queue(col, "Med::Kidney") == exam[: len(today)]
    assert len(queue(col, "Other")) == 20
    start(col, today)
    keep_limits(col, settings)
    assert not queue(col, "Med")


def test_too_few_minutes_go_to_the_cards_that_add_most_on_the_day(col):
    sound = [add_review(col, interval=40, elapsed=30) for _ in range(40)]
    weak = [add_review(col, past=((1, 1), (1, 3)), interval=40, elapsed=30) for _ in range(6)]
    unseen(col, "Default", 2)
    exam = {"deck": 1, "date": in_days(2), "retention": 0.99}
    it = planner(col, settings := with_config(minutes_per_day=1, exams=[exam]))
    made = it.plan(settings)
    in_time = set(it.situation.cards.id[made.due < it.situation.today + 2].tolist())
    assert made.exams[0].unseen_left == 0
    assert set(weak) < in_time
    assert 0 < len(in_time & set(sound)) < 20


def test_an_exams_cards_start_within_the_limit_where_that_is_soon_enough(col):
    unseen(col, "Default", 60, "exam")
    keep_limits(col, with_exam(days=8, minutes=90))
    assert len(queue(col, "Default")) == 20


@pytest.mark.parametrize("gathering", [0, 1, 2])
def test_where_ankis_order_would_not_reach_an_exams_cards_they_can_be_put_first(col, gathering):
    set_options(col, "Default", newGatherPriority=gathering)
    others = unseen(col, "Default", 25)
    exam = unseen(col, "Default", 100, "exam")
    others += unseen(col, "Default", 25)
    settings = with_exam(minutes=90)
    assert "Anki would show other new cards before" in keep_limits(col, settings).sentences[-1]
    assert len(queue(col, "Default")) == 20  # it is not raised for the wrong cards
    before = all_cards(col)
    obstacles = new_card_obstacles(preview(col, settings), mostly_elsewhere=False)
    (mend,) = (it.mend for it in obstacles if isinstance(it.mend, PutFirst))
    reposition(col, mend.positions)
    assert keep_limits(col, settings).sentences[-1].endswith("on track.")
    col.undo()
    assert all_cards(col) == before
    col.redo()
    assert len(today := queue(col, "Default")) > 20
    assert set(today) < set(exam)
    assert sorted(others, key=lambda card: col.get_card(card).due) == others


@pytest.mark.parametrize(
    ("gathering", "home", "words"),
    [(4, "Med", '"New card gather order"'), (0, "Med::Kidney", "study their subdeck")],
)
def test_it_names_an_order_that_no_position_can_mend(col, gathering, home, words):
    set_options(col, "Med", newGatherPriority=gathering)
    unseen(col, home, 100, "exam")
    unseen(col, "Med", 40)
    settings = with_exam(minutes=90)
    obstacles = list(new_card_obstacles(preview(col, settings), mostly_elsewhere=False))
    assert words in obstacles[-1].text
    assert not any(it.mend for it in obstacles)
    keep_limits(col, settings)
    assert len(queue(col, "Med")) <= 20
    assert (len(queue(col, home)) > 20) == (home != "Med")


def test_the_steady_number_fits_every_week_and_goes_in_the_deck_options(col):
    for name in ("Top::A", "Top::B"):
        unseen(col, name, 250)
    offer = steady_offer(preview(col, TEN_MINUTES))
    set_limits(col, offer.mend.key, offer.mend.limits)
    count = len(queue(col, "Top"))
    assert f"a steady {count} new cards a day" in offer.text
    assert len(queue(col, "Top::A") + queue(col, "Top::B")) == count
    unlimited = planner(col).plan(with_config())
    assert unlimited.new_cards[:57].tolist() == [count] * 57
    assert 8 < unlimited.minutes[50:57].mean() <= 10.1
    assert steady_offer(preview(col, TEN_MINUTES)).mend is None
    assert (
        sum(steady_offer(preview(col, with_config(minutes_per_day=20))).mend.limits.values())
        > 3 * count
    )


def test_it_follows_study_elsewhere_and_erases_no_edit_of_a_deck(col, tmp_path):
    unseen(col, "Deck", 40)
    col.db.execute("update decks set mtime_secs = mtime_secs - 86400")
    col.close()
    with running_server(tmp_path / "server") as url:
        desktop = Device(shutil.copyfile(col.path, tmp_path / "desktop.anki2"), url, USERS[0])
        phone = Device(tmp_path / "phone.anki2", url, USERS[0])
        desktop.full_sync(upload=True)
        phone.full_sync(upload=False)
        keep_limits(desktop.col, TEN_MINUTES)
        count = len(queue(desktop.col, "Deck"))
        for device in (desktop, phone):
            device.sync()
        assert len(queue(phone.col, "Deck")) == count
        for turn, order in enumerate([(desktop, phone, desktop), (phone, desktop, phone)], 1):
            start(phone.col, queue(phone.col, "Deck")[:2])
            change_deck(phone.col, "Deck", desc=f"Edit {turn}")
            phone.col.db.execute(
                "update decks set mtime_secs = mtime_secs + ? - 60 where usn = -1", turn
            )
            keep_limits(desktop.col, with_config(minutes_per_day=1))  # with no undo queue
            desktop.col.set_user_flag_for_cards(turn, desktop.col.find_cards("")[-1:])
            keep_limits(desktop.col, with_config(minutes_per_day=5))  # and with one
            for device in order:
                device.sync()
            for device in (desktop, phone):
                deck = device.col.decks.by_name("Deck")
                assert (deck["desc"], deck["newToday"][1]) == (f"Edit {turn}", 2 * turn)
        for minutes, has_undo in ((7, False), (3, True)):
            if has_undo:
                desktop.col.set_user_flag_for_cards(4, desktop.col.find_cards("")[-1:])
                time.sleep(0.01)
            phone.col.set_config("collapseTime", minutes)
            phone.sync()
            time.sleep(0.01)
            before = our_limits(desktop.col)
            keep_limits(desktop.col, with_config(minutes_per_day=minutes))
            assert our_limits(desktop.col) != before
            for device in (desktop, phone):
                device.sync()
                assert device.col.get_config("collapseTime") == minutes
        change_deck(desktop.col, "Deck", newToday=[desktop.col.sched.today, 0])  # as a sync can
        assert desktop.col.decks.by_name("Deck")["mod"] > time.time() - 30  # an edit of one's own
        keep_limits(desktop.col, TEN_MINUTES, most=count)
        assert len(queue(desktop.col, "Deck")) == count - 4
        for device in (desktop, phone):
            device.col.close()


def test_python_and_the_command_give_the_same_numbers(demo_col, tmp_path, capsys):
    col = demo_col
    start(col, unseen(col, "Binary", 40)[:2])
    unseen(col, "Arithmetic", 10, "exam")
    config = with_exam(days=40, minutes=14).to_config()
    config["excluded_decks"] = [col.decks.id("Anki's")]
    add_review(col, "Anki's")
    (path := tmp_path / "config.json").write_text(json.dumps(config))
    count = len(col.find_cards("is:new"))
    col.close()
    main(["plan", col.path, "--config", str(path), "--days"])
    *_, new_cards, minutes = capsys.readouterr().out.splitlines()[1].split(",")
    scheduler = Scheduler.from_collection(col.path, config)
    scheduler.learn()
    now = int(time.time() * 1000)
    today = scheduler.plan(now)
    assert (today.new_cards, f"{today.minutes:.1f}") == (int(new_cards), minutes)
    assert 1 < today.new_cards < 18
    assert scheduler.plan(now, unseen=count) == today
    assert scheduler.plan(now, unseen=0).new_cards == 0


def test_python_plans_from_the_answers_handed_in():
    noon = 1_700_049_600_000
    scheduler = Scheduler({"minutes_per_day": 10})
    first = scheduler.plan(noon, unseen=500)
    assert first.minutes == pytest.approx(first.new_cards / 2)  # at the usual 30 seconds
    scheduler.answer(range(3), noon, 3, 1, seconds=30)
    later = scheduler.plan(noon, unseen=497)
    assert (later.new_cards, later.minutes) == (first.new_cards - 3, pytest.approx(first.minutes))
    scheduler.answer(range(3, 200), noon, 3, 1, seconds=30)
    assert scheduler.plan(noon + 86_400_000, unseen=300) == (0, pytest.approx(10, abs=0.6))
    assert Scheduler().plan(noon, unseen=500).new_cards == 20
    for bad in ({"at": noon, "unseen": -1}, {"at": noon, "unseen": [1]}, {"at": noon - 10**8}):
        with pytest.raises(InputError):
            scheduler.plan(**bad)
