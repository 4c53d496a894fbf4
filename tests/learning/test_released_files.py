"""What release 0.1.0 stored must always open. `released/` was written by it, on made-up cards."""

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
from cards import add_review, answer_without_memaid
from planning import DEFAULTS

from memaid.collection.fsrs_optimiser import insert_rows
from memaid.collection.marker import dated_elsewhere
from memaid.collection.saved_settings import load_settings
from memaid.learning.profile import Profile
from memaid.learning.profile_files import ProfileFiles
from memaid.scheduler.history.reading import read_history
from memaid.scheduler.history.trends import Trends

RELEASED = Path(__file__).with_name("released")
EXPECTED = json.loads((RELEASED / "expected.json").read_text("utf-8"))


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


def test_its_profile_record_leads_to_its_files_and_settings(anki):
    record = EXPECTED["record"]
    shutil.copytree(RELEASED / "user_files", anki.addon_folder / "user_files" / record["id"])
    with closing(sqlite3.connect(anki.base / "prefs21.db")) as db, db:
        (data,) = db.execute("select data from profiles where name = 'test'").fetchone()
        data = pickle.dumps(pickle.loads(data) | {"memaid": record})
        db.execute("update profiles set data = ? where name = 'test'", (data,))
    assert anki.run(in_anki_files.what_the_profile_holds) == [0.88, 1]
