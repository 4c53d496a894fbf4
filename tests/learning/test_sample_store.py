"""The samples follow the log, and no fault in `user_files` loses or stops anything."""

import csv
import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pytest
from cards import add_review, answer_without_memaid, log_ids, log_row
from planning import DEFAULTS, intervals, profile_for
from systems import KILLED, WINDOWS

from memaid.learning.sample_csv import write_samples
from memaid.learning.store import IntervalRecord, SampleStore
from memaid.scheduler.networks.network_file import read_network, shipped
from memaid.scheduler.settings import Settings

CLASSIC = Settings(network="classic")


def folder_of(col):
    return Path(col.path).with_suffix(".memaid")


def assert_store_is_the_log(col):
    stored = SampleStore(folder_of(col) / "samples.sqlite").load()
    columns = "id, cid, ease, ivl, lastIvl, factor, time, type"
    assert stored.to_rows().tolist() == col.db.all(f"select {columns} from revlog order by id")


def weights_of(profile, kind="classic"):
    return np.concatenate(
        [array.ravel() for array in profile.model.networks[kind].weights.values()]
    )


def test_the_store_follows_any_change_to_the_log(demo_col):
    col, dice = demo_col, random.Random(0)
    profile, card = profile_for(col), add_review(col)
    changes = [
        lambda: log_row(col, card, dice.uniform(0, 400), 3, 5, 2, 1),
        lambda: col.db.execute("delete from revlog where id = ?", dice.choice(log_ids(col))),
        lambda: col.db.execute(
            "update revlog set ease = ease % 4 + 1 where id = ?", dice.choice(log_ids(col))
        ),
        lambda: col.db.execute("delete from revlog where id > ?", log_ids(col)[-300]),
    ]
    for change in [*changes * 4, lambda: col.db.execute("delete from revlog")]:
        change()
        if dice.random() < 0.3:
            profile = profile_for(col)  # a restart
        profile.follow(col, DEFAULTS)
        assert_store_is_the_log(col)


def test_following_the_log_leaves_undo_alone(col):
    answer_without_memaid(col, card := add_review(col), 3)
    intervals(col, card)
    assert col.undo_status().undo == "Answer Card"


def test_classic_learns_after_each_review_and_unlearns_on_undo(col):
    cards = [add_review(col) for _ in range(3)]
    profile = profile_for(col, CLASSIC, train=True)

    def learn():
        profile.follow(col, CLASSIC)
        profile.train()
        return weights_of(profile)

    before = weights_of(profile)
    answer_without_memaid(col, cards[0], 1)
    assert not np.array_equal(learn(), before)
    col.undo()
    assert np.array_equal(learn(), before)
    col.redo()
    assert not np.array_equal(learn(), before)
    assert np.array_equal(weights_of(profile_for(col, CLASSIC)), weights_of(profile))


def test_an_excluded_deck_and_its_subdecks_are_left_out_of_training(col):
    kept = add_review(col, "Kept")
    add_review(col, "Off::Below")
    profile = profile_for(col, Settings(excluded_decks=(col.decks.id("Off"), 404)))
    assert set(profile.history().answers.card) == {kept}


@pytest.mark.parametrize("name", ["samples.sqlite", "calibrated.json"])
@pytest.mark.parametrize("damage", ["cut", "garbage", "flipped"])
def test_a_damaged_file_is_set_aside_and_rebuilt(demo_col, name, damage):
    before = weights_of(profile_for(demo_col, train=True), "calibrated")
    path = folder_of(demo_col) / name
    whole, half = path.read_bytes(), path.stat().st_size // 2
    damaged = {
        "cut": whole[:half],
        "garbage": b"garbage" * 999,
        "flipped": whole[:half] + b"\xff" * 9 + whole[half + 9 :],
    }
    path.write_bytes(damaged[damage])
    told = []
    rebuilt = profile_for(demo_col, train=True, told=told)
    profile_for(demo_col, told=told)
    assert told == ["damaged"]
    assert [aside.read_bytes() for aside in path.parent.glob("*-damaged-*")] == [damaged[damage]]
    assert np.array_equal(weights_of(rebuilt, "calibrated"), before)
    assert_store_is_the_log(demo_col)


def test_files_of_a_newer_release_are_left_alone(col):
    card, folder = add_review(col), folder_of(col)
    profile_for(col, train=True)
    with closing(sqlite3.connect(folder / "samples.sqlite")) as db:
        db.execute("pragma user_version = 2")
    (folder / "calibrated.json").write_text(json.dumps({"format": "memaid-network", "version": 2}))
    newer = [folder / "samples.sqlite", folder / "calibrated.json"]
    before, told = [path.read_bytes() for path in newer], []
    answer_without_memaid(col, card, 3)
    assert len(profile_for(col, train=True, told=told).follower.snapshot.log) == 5
    assert [path.read_bytes() for path in newer] == before
    assert set(told) == {"newer"}


@contextmanager
def full_disk(_folder):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@contextmanager
def read_only(folder):
    user = os.geteuid()
    for path in (folder, *folder.iterdir()):
        path.chmod(0o555)
    os.seteuid(user or 65534)  # permissions do not bind root
    try:
        yield
    finally:
        os.seteuid(user)
        for path in (folder, *folder.iterdir()):
            path.chmod(0o755)


def held_open(folder):
    """As by a backup program. Windows replaces no file that is open."""
    return (folder / "classic.json").open("rb")


@pytest.mark.parametrize("fault", [held_open] if WINDOWS else [full_disk, read_only])
def test_a_disk_that_refuses_stops_nothing_and_loses_nothing(col, fault):
    card, told = add_review(col), []
    profile = profile_for(col, CLASSIC, train=True, told=told)
    before = weights_of(profile)
    answer_without_memaid(col, card, 3)
    choice = IntervalRecord(log_ids(col)[-1], "classic", 50.0, 51, 0.9)
    with fault(folder_of(col)):
        profile.follow(col, CLASSIC, [choice])
        profile.train()
    assert set(told) == {"disk"}
    assert not np.array_equal(weights_of(profile), before)
    assert read_network(folder_of(col) / "classic.json").record.answers == 4
    profile.follow(col, CLASSIC)
    assert_store_is_the_log(col)
    assert profile_for(col).records == {choice.review_id: choice}


WRITER = """
import sys
from pathlib import Path
import numpy as np
from memaid.learning.profile_files import ProfileFiles
from memaid.scheduler.history.log import Log
from memaid.scheduler.history.log_copy import LogCopy
from memaid.scheduler.networks.network_file import shipped
from memaid.scheduler.settings import Settings

files = ProfileFiles(Path(sys.argv[1]), print)
files.load_log()
for turn in range(1, 2000):
    files.save_samples(LogCopy.of(Log(np.arange(30_000) << 22, *np.full((7, 30_000), turn))), 0)
    files.save_network(shipped("calibrated"), Settings())
    print("written", flush=True)
"""


def test_a_kill_during_a_write_leaves_whole_files(tmp_path):
    for delay in np.random.default_rng(0).uniform(0, 0.05, 8):
        with subprocess.Popen(
            [sys.executable, "-c", WRITER, tmp_path], stdout=subprocess.PIPE, text=True
        ) as writer:
            assert writer.stdout.readline() == "written\n"
            time.sleep(delay)
            writer.kill()
        assert writer.returncode == KILLED
        log = SampleStore(tmp_path / "samples.sqlite").load()
        assert (len(log), len(set(log.card))) == (30_000, 1)
        assert read_network(tmp_path / "calibrated.json").kind == "calibrated"


def test_a_folder_deleted_by_hand_is_rebuilt(col):
    card, profile = add_review(col), profile_for(col)
    shutil.rmtree(folder_of(col))
    answer_without_memaid(col, card, 3)
    profile.follow(col, DEFAULTS)
    assert_store_is_the_log(col)


def test_import_and_reset_keep_the_network_they_replace(col):
    add_review(col)
    profile = profile_for(col, CLASSIC, train=True)
    own = profile.model.networks["classic"]
    kept = profile.start_from("classic", None)
    assert np.array_equal(
        weights_of(profile),
        np.concatenate([w.ravel() for w in shipped("classic").weights.values()]),
    )
    second = profile.start_from("classic", read_network(kept))
    assert second != kept
    restarted = profile_for(col, CLASSIC, train=True).model.networks["classic"]
    assert np.array_equal(restarted.weights["hidden"], own.weights["hidden"])


def test_samples_as_csv(col, tmp_path):
    card = add_review(col, past=((10, 2),), interval=12, text="=SUM(A1)")
    choice = IntervalRecord(log_ids(col)[-1], "classic", 12.4, 12, 0.9)
    write_samples(
        path := tmp_path / "samples.csv",
        profile_for(col).history(),
        {choice.review_id: choice},
        DEFAULTS,
    )
    first, second = csv.DictReader(path.read_text("utf-8").splitlines())
    assert (first["card_id"], first["classic_target"], first["network"]) == (str(card), "", "")
    expected = {"grade": "3", "elapsed": "10", "classic_target": "8.5", "network_days": "12.4"}
    assert expected.items() <= second.items()
