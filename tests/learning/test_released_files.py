"""What a release stored must always open. `released/` was written on made-up cards: the one file
by 0.2.0, and the rest by 0.1.0."""

import json
import pickle
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path

import in_anki_files
import numpy as np
import pytest
from anki.collection import Collection
from cards import add_review, answer_without_memaid
from planning import DEFAULTS

from memaid.collection.cards import read_cards
from memaid.collection.fsrs_optimiser import insert_rows
from memaid.collection.marker import dated_elsewhere, with_plain_marker
from memaid.collection.review_log import study_day
from memaid.collection.saved_settings import load_settings, save_settings, unreadable_settings
from memaid.collection.settings_copy import take_in_older_copy
from memaid.learning.profile import Profile
from memaid.learning.profile_files import ProfileFiles
from memaid.phones.publishing import FILE_NAME, is_published
from memaid.scheduler.history.reading import read_history
from memaid.scheduler.history.trends import Trends

RELEASED = Path(__file__).with_name("released")
EXPECTED = json.loads((RELEASED / "expected.json").read_text("utf-8"))
SECOND = json.loads((RELEASED / "stored_by_0.2.0.json").read_text("utf-8"))


@pytest.fixture
def profile(tmp_path):
    folder, told = shutil.copytree(RELEASED / "user_files", tmp_path / "profile"), []
    yield Profile(ProfileFiles(folder, lambda _topic, text: told.append(text)))
    assert told == []


def test_its_samples_and_networks_open_and_predict_what_they_did(profile, col):
    log = profile.follower.snapshot.log
    insert_rows(col, "revlog values (?,?,0,?,?,?,?,?,?)", log.to_rows())
    model, history = profile.follow(col, DEFAULTS), profile.history()
    assert (len(log), [record.retention for record in profile.records.values()]) == (121, [0.88])
    for kind, network in model.networks.items():
        stored = json.loads((RELEASED / "user_files" / f"{kind}.json").read_text("utf-8"))
        assert {name: w.tolist() for name, w in network.weights.items()} == stored["weights"]
    inputs = np.array([[10.0, 10, 2, 4], [100, 150, 5, 3]])
    assert model.networks["classic"].days(inputs) == pytest.approx(
        EXPECTED["classic_days"], abs=1e-4
    )
    assert not model.predictor.needs_training(121, model.predictor.fingerprint(DEFAULTS, 0))

    # Its answers were all given at one time of day, so the days are the same in any time zone.
    rows = np.flatnonzero(history.answers.follows)
    rows = rows[history.answers.id[rows].argsort()]
    history = read_history(
        replace(profile.follower.snapshot, rollover_hour=quiet_hour(log)), DEFAULTS
    )
    chances = model.predictor.predict(history, rows, Trends.of(history.answers))
    assert chances == pytest.approx(EXPECTED["recall"], abs=2e-6)


def quiet_hour(log):
    return (datetime.fromtimestamp(log.id[0] / 1000).hour + 12) % 24


def test_its_settings_and_card_marker_open(col):
    col.set_config("memaid", EXPECTED["settings"])
    settings = load_settings(col, DEFAULTS)
    assert (settings.desired_retention, settings.grade_factors[5]) == (0.88, 1.3)
    assert settings.days_off == ((date(2027, 8, 1), date(2027, 8, 14)),)
    card = col.get_card(add_review(col))
    card.custom_data, card.reps = EXPECTED["marker"]["custom_data"], EXPECTED["marker"]["reps"]
    col.update_card(card)
    assert dated_elsewhere(col, [card.id]) == []
    answer_without_memaid(col, card.id, 3)
    assert dated_elsewhere(col, [card.id]) == [card.id]


def put_record(anki, record):
    with closing(sqlite3.connect(anki.base / "prefs21.db")) as db, db:
        (data,) = db.execute("select data from profiles where name = 'test'").fetchone()
        data = pickle.dumps(pickle.loads(data) | {"memaid": record})
        db.execute("update profiles set data = ? where name = 'test'", (data,))


def test_its_profile_record_leads_to_its_files_and_settings(anki):
    record = EXPECTED["record"]
    shutil.copytree(RELEASED / "user_files", anki.addon_folder / "user_files" / record["id"])
    put_record(anki, record)
    assert anki.run(in_anki_files.what_the_profile_holds) == [0.88, 1]


def test_the_second_releases_record_and_config_edits_come_back(anki):
    put_record(anki, SECOND["record"])
    (anki.addon_folder / "user_files").mkdir()
    edits = json.dumps(SECOND["config_edits"])
    (anki.addon_folder / "user_files" / "config-edits.json").write_text(edits)
    assert anki.run(in_anki_files.what_the_profile_holds) == [0.85, 0]
    with closing(Collection(str(anki.collection))) as col:
        assert col.get_config("memaid")["changed"] == SECOND["settings"]["changed"]
        assert col.get_config("memaidFirstRetentions") == SECOND["first_retentions"]
        assert col.get_config("cardStateCustomizer") == SECOND["loader"]


def test_an_older_copy_does_not_bring_back_what_was_removed_since(col):
    col.set_config("memaid", {"version": 1, "changed": {}, "at": 0})
    save_settings(col, classic := replace(DEFAULTS, network="classic"), DEFAULTS)
    take_in_older_copy(col, SECOND["record"]["settings"] | {"at": 5})
    assert load_settings(col, DEFAULTS) == classic


def test_the_null_that_its_hand_back_could_save_costs_no_setting(col):
    col.set_config("memaid", SECOND["settings_after_hand_back_on_an_empty_profile"])
    whole = DEFAULTS.overridden(SECOND["settings"]["changed"])
    assert load_settings(col, DEFAULTS) == replace(whole, excluded_decks=())
    assert unreadable_settings(col) == []
    save_settings(col, whole, DEFAULTS)
    assert col.get_config("memaid")["changed"] == SECOND["settings"]["changed"]


def test_its_notes_on_cards_and_its_phone_file_open(col):
    for kind in ("answered", "answered_on_a_phone"):
        card = col.get_card(add_review(col))
        card.custom_data = SECOND[kind]["custom_data"]
        card.reps = SECOND[kind]["reps"]
        col.update_card(card)
    cards = read_cards(col, DEFAULTS, study_day(col))
    assert (cards.pace.tolist(), cards.uncut.tolist()) == ([59, 59], [48, 0])
    assert with_plain_marker(col, cards.id.tolist()) == cards.id.tolist()
    Path(col.media.dir(), FILE_NAME).write_text(SECOND["phone_header"] + "\n")
    assert is_published(col)
