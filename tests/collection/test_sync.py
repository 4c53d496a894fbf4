"""Two collections and Anki's own sync server."""

import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from cards import add_review, all_cards, answer_without_memaid, filtered_deck, log_ids
from planning import DEFAULTS, EVERYTHING, answer_with_memaid, apply_plan, planner, profile_for

from memaid.collection.extra_deck import fill_extra_deck
from memaid.collection.moving import move_cards
from memaid.collection.yielding_writes import (
    EARLIER_FILTERED_DECK,
    FILTERED_DECK,
    prepare_yielding_writes,
)
from memaid.phones.publishing import FILE_NAME
from memaid.scheduler.files import unfinished_path

from harness.sync_server import USERS, Device, running_server

INSTALLED_AT = int(time.time() * 1000)


@pytest.fixture
def pairs(col, tmp_path):
    """For each of two accounts, two devices that start with the same twelve cards."""
    for _ in range(12):
        add_review(col, past=((1, 1), (1, 3), (2, 3)), interval=60, elapsed=20)
    col.db.execute("update cards set mod = mod - 86400")
    col.close()
    with running_server(tmp_path / "server") as url:
        made = []
        for user in USERS:
            first = Device(shutil.copyfile(col.path, tmp_path / f"{user}-1.anki2"), url, user)
            second = Device(tmp_path / f"{user}-2.anki2", url, user)
            first.full_sync(upload=True)
            second.full_sync(upload=False)
            made.append((first, second))
        yield made
        for device in (device for pair in made for device in pair):
            device.col.close()


def correct(col, settings=DEFAULTS):
    return move_cards(col, planner(col, settings).after_sync(INSTALLED_AT)).moved


@pytest.mark.parametrize("seed", [0, 1])
def test_a_random_run_loses_nothing_that_plain_anki_keeps(pairs, seed):
    """Both accounts do the same things. Only the first one's desktop runs MemAid."""
    dice, (desktop, phone) = random.Random(seed), pairs[0]
    profile, cards = profile_for(desktop.col), desktop.col.find_cards("")
    clock = int(time.time())
    for step in range(120):
        side, card, button = dice.randrange(2), dice.choice(cards), dice.randint(1, 4)
        action = dice.choices(["answer", "undo", "flag", "sync"], [6, 2, 1, 2])[0]
        for device in (pair[side] for pair in pairs):
            if action == "answer" and device is desktop:
                answer_with_memaid(device.col, card, button, profile)
            elif action == "answer":
                answer_without_memaid(device.col, card, button)
            elif action == "flag":
                device.col.set_user_flag_for_cards(button, [card])
            elif action == "undo" and device.col.undo_status().undo:
                device.col.undo()
            elif action == "sync":
                # A card's stamp counts seconds. Real edits are further apart than this test's.
                device.col.db.execute("update cards set mod = ? where usn = -1", clock + step)
                device.sync()
        profile.follow(desktop.col, DEFAULTS)
        profile.train()
    for first, second in pairs:
        for step, device in enumerate((first, second, first), start=200):
            device.col.db.execute("update cards set mod = ? where usn = -1", clock + step)
            device.sync()

    assert all_cards(desktop.col) == all_cards(phone.col)
    profile.follow(desktop.col, DEFAULTS)
    assert profile.follower.snapshot.log.id.tolist() == log_ids(desktop.col) == log_ids(phone.col)
    assert len(profile.follower.snapshot.log) > 90
    for kept in (
        "select id, type, reps, lapses, flags from cards order by id",
        "select cid, ease from revlog order by id",
    ):
        assert desktop.col.db.all(kept) == pairs[1][0].col.db.all(kept)


def test_a_phone_review_counts_once_and_its_correction_syncs(pairs):
    desktop, phone = pairs[0]
    on_phone, on_desktop, lapsed = desktop.col.find_cards("")[:3]
    answer_without_memaid(phone.col, on_phone, 4)
    answer_without_memaid(phone.col, lapsed, 1)
    profile = profile_for(desktop.col)
    answer_with_memaid(desktop.col, on_desktop, 3, profile)  # newer than the phone's
    for device in (desktop, phone, desktop):
        device.sync()
        profile.follow(desktop.col, DEFAULTS)
    assert profile.follower.snapshot.log.id.tolist() == log_ids(desktop.col)
    assert list(profile.history().answers.card).count(on_phone) == 5

    ankis_date, demanding = (
        phone.col.get_card(on_phone).due,
        DEFAULTS.overridden({"desired_retention": 0.97}),
    )
    assert correct(desktop.col, demanding) == 1
    desktop.sync()
    phone.sync()
    assert phone.col.get_card(on_phone).due == desktop.col.get_card(on_phone).due < ankis_date


MOVE_AND_DIE = """
import os, sys
from anki.collection import Collection
from test_sync import move_all
move_all(Collection(sys.argv[1]))
os._exit(9)  # like a kill, it closes nothing
"""


def move_all(col):
    assert apply_plan(col, reschedule=EVERYTHING) == 12


@pytest.mark.parametrize("first_to_sync", ["desktop", "phone"])
@pytest.mark.parametrize("then", ["nothing", "redo", "kill"])
def test_a_move_loses_to_any_edit_on_another_device(pairs, first_to_sync, then):
    desktop, phone = pairs[0]
    lapsed, suspended, flagged, *_ = phone.col.find_cards("")
    answer_without_memaid(phone.col, lapsed, 1)
    phone.col.sched.suspend_cards([suspended])
    phone.col.set_user_flag_for_cards(2, [flagged])
    edits = all_cards(phone.col)[:3]
    if then == "kill":
        desktop.col.close()
        command = [sys.executable, "-c", MOVE_AND_DIE, desktop.col.path]
        variables = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        assert subprocess.run(command, env=variables, check=False).returncode == 9
        desktop.col.reopen()
    else:
        move_all(desktop.col)
    if then == "redo":
        desktop.col.undo()
        desktop.col.redo()
    moves = all_cards(desktop.col)[3:]
    assert moves != all_cards(phone.col)[3:]
    for device in [desktop, phone] * 2 if first_to_sync == "desktop" else [phone, desktop] * 2:
        device.sync()
    assert all_cards(desktop.col) == all_cards(phone.col) == edits + moves


@pytest.mark.parametrize("first_to_sync", ["desktop", "phone"])
@pytest.mark.parametrize(
    "action",
    [
        "build",
        "redo",
        "refill",
        "rebuild",
        "empty",
        "refill under its old name",
        "empty under its old name",
    ],
)
def test_the_extra_deck_loses_to_any_edit_on_another_device(pairs, first_to_sync, action):
    desktop, phone = pairs[0]
    col = desktop.col
    cards = sorted(col.find_cards(""))
    if action not in ("build", "redo"):
        deck = fill_extra_deck(col, cards[:8]).id
        if action.endswith("under its old name"):
            col.decks.rename(deck, EARLIER_FILTERED_DECK)
        desktop.sync()
        phone.sync()
    answered, suspended, flagged, *_ = cards
    answer_without_memaid(phone.col, answered, 3)
    phone.col.sched.suspend_cards([suspended])
    phone.col.set_user_flag_for_cards(2, [flagged])
    edits = all_cards(phone.col)[:3]
    if action == "rebuild":
        col.sched.rebuild_filtered_deck(deck)
    elif action.startswith("empty"):
        col.sched.empty_filtered_deck(deck)
    else:
        fill_extra_deck(col, cards[1:] if action.startswith("refill") else cards)
    if action == "redo":
        col.undo()
        col.redo()
    others = all_cards(col)[3:]
    assert col.db.scalar("select count() from cards where usn = -1") >= 8
    for device in [desktop, phone] * 2 if first_to_sync == "desktop" else [phone, desktop] * 2:
        device.sync()
    assert all_cards(col) == all_cards(phone.col) == edits + others


def test_the_persons_own_edits_in_the_extra_deck_do_not_yield(col, tmp_path):
    answered, dated, rehomed, untouched = (add_review(col, elapsed=10) for _ in range(4))
    filtered_deck(col, FILTERED_DECK, "")
    col.db.execute("update cards set mod = 9000, usn = 0")
    prepare_yielding_writes(col)
    answer_without_memaid(col, answered, 3)
    col.sched.set_due_date([dated], "3")
    col.set_deck([rehomed], col.decks.id("Elsewhere"))
    col.decks.remove([col.decks.id_for_name(FILTERED_DECK)])
    assert col.db.list("select id from cards where mod < 9000") == [untouched]
    filtered_deck(col, "Their own", "")
    assert not col.db.list("select id from cards where mod <= 9000")
    # An export for old versions drops the table of decks, which a trigger reads.
    col.export_collection_package(str(tmp_path / "old.colpkg"), include_media=False, legacy=True)
    col.reopen()


@pytest.mark.parametrize("write", ["move", "extra"])
def test_an_old_write_loses_to_an_edit_that_another_desktop_has_moved_since(
    pairs, tmp_path, write, monkeypatch
):
    desktop, phone = pairs[0]
    answered, flagged, *_ = phone.col.find_cards("")
    answer_without_memaid(phone.col, answered, 2)
    phone.col.db.execute("update cards set mod = mod - 5 where id = ?", answered)
    phone.sync()
    stale = Device(tmp_path / "stale.anki2", phone.auth.endpoint)
    stale.full_sync(upload=False)
    for device, pick in ((stale, min), (desktop, max)):  # the worst that chance can do
        monkeypatch.setattr(random, "randint", pick)
        prepare_yielding_writes(device.col)

    def write_all(col):
        if write == "extra":
            filtered_deck(col, FILTERED_DECK, "")
        else:
            strict = DEFAULTS.overridden({"desired_retention": 0.99})
            assert apply_plan(col, strict, EVERYTHING) == 12

    write_all(stale.col)
    answer_without_memaid(phone.col, answered, 3)
    phone.col.set_user_flag_for_cards(2, [flagged])
    phone.sync()
    desktop.sync()
    write_all(desktop.col)
    for device in (desktop, stale, desktop, phone):
        device.sync()
    assert all_cards(stale.col) == all_cards(desktop.col) == all_cards(phone.col)
    assert (stale.col.get_card(answered).reps, stale.col.get_card(flagged).flags) == (6, 2)
    stale.col.close()


def test_two_desktops_that_both_move_cards_end_up_agreeing(pairs):
    random.seed(0)
    for device, retention in zip(pairs[0], (0.8, 0.99), strict=True):
        settings = DEFAULTS.overridden({"desired_retention": retention})
        apply_plan(device.col, settings, EVERYTHING)
    first, second = pairs[0]
    assert all_cards(first.col) != all_cards(second.col)
    for device in (first, second, first):
        device.sync()
    assert all_cards(first.col) == all_cards(second.col)


def test_only_a_move_yields_and_preparing_for_one_changes_nothing(pairs):
    desktop, _ = pairs[0]
    col, card = desktop.col, desktop.col.find_cards("")[0]
    col.fix_integrity()  # the last check must then find nothing more
    col.db.execute("update cards set mod = 9000, usn = 0")
    before = col.mod
    prepare_yielding_writes(col)
    assert col.mod == before
    move_all(col)
    col.sched.set_due_date([card], "3")
    assert col.db.list("select id from cards where mod >= 9000") == [card]
    assert col.fix_integrity()[1]
    assert not col.db.scalar("select count() from sqlite_master where type = 'trigger'")


def test_two_desktops_do_not_rewrite_each_others_cards(pairs):
    first, second = pairs[0]
    cards = first.col.find_cards("")
    crowded = first.col.get_card(cards[0])
    crowded.custom_data = '{"x":"' + "y" * 90 + '"}'
    first.col.update_card(crowded)
    for card in cards[:4]:
        answer_with_memaid(first.col, card, 3)
    answer_without_memaid(first.col, cards[4], 4)
    strict, lax = (DEFAULTS.overridden({"desired_retention": r}) for r in (0.97, 0.7))
    moved = []
    for device, settings in [(first, strict), (second, lax)] * 2:
        device.sync()
        moved.append(correct(device.col, settings))
        device.sync()
    assert moved == [1, 0, 0, 0]


def test_a_full_download_leaves_the_samples_true_to_the_log(pairs):
    desktop, _ = pairs[0]
    before = log_ids(desktop.col)
    answer_with_memaid(desktop.col, desktop.col.find_cards("")[0], 3)
    profile = profile_for(desktop.col)
    desktop.full_sync(upload=False)
    profile.follow(desktop.col, DEFAULTS)
    assert profile.follower.snapshot.log.id.tolist() == before


def test_the_media_sync_does_not_see_a_file_that_is_being_written(pairs):
    desktop, phone = pairs[0]
    path = Path(desktop.col.media.dir(), FILE_NAME)
    path.write_text("old")
    unfinished_path(path).write_text("new")
    for device in (desktop, phone):
        device.col.sync_media(device.auth)
        while device.col.media_sync_status().active:
            time.sleep(0.01)
    assert [file.name for file in Path(phone.col.media.dir()).iterdir()] == [FILE_NAME]
