"""Starts the real Anki interface with the built add-on. The checks are in the in_anki_ files."""

import json
import socket
from contextlib import closing

import in_anki_files as files
import in_anki_reviewer as reviewer
import in_anki_windows as windows
import pytest
from anki.collection import Collection
from cards import add_review, all_cards
from sync_server import running_server

from memaid.cli import offline_anki
from memaid.cli.main import main
from memaid.collection.saved_settings import save_settings
from memaid.scheduler.network_file import shipped_path
from memaid.scheduler.settings import Settings


@pytest.mark.parametrize(
    ("fsrs", "network"),
    [(False, "classic"), (True, "classic"), (False, "calibrated"), (True, "calibrated")],
)
def test_every_kind_of_answer(anki, fsrs, network):
    anki.run(reviewer.every_kind_of_answer, fsrs, network)


def test_pitfalls_1_and_3_an_answer_writes_one_card_and_one_undo_takes_it_back(anki):
    anki.run(reviewer.undo_and_redo)


def test_pitfall_15_the_interval_shown_is_stored(sample_anki):
    sample_anki.run(reviewer.buttons_stand_while_the_network_changes)


def test_pitfall_21_an_error_falls_back_to_anki(anki):
    anki.run(reviewer.an_error_falls_back_to_anki)


@pytest.mark.parametrize("silently", [False, True])
def test_pitfall_22_being_overridden_is_noticed(anki, silently):
    anki.run(reviewer.something_overrides_memaid, silently)


def test_switched_off(anki):
    anki.run(reviewer.switched_off)


def test_rivals_are_mentioned_once_and_memaid_wins(anki):
    (rival := anki.addon_folder.with_name("123")).mkdir()
    (rival / "__init__.py").touch()
    (rival / "meta.json").write_text(json.dumps({"name": "Some Load Balancer"}))
    anki.run(reviewer.memaid_wins_over_rivals, ["Some Load Balancer", "custom scheduling"])
    anki.run(reviewer.memaid_wins_over_rivals, [])


def test_pitfalls_16_and_19_install_update_restart_and_remove(sample_anki, addon):
    with closing(Collection(str(sample_anki.collection))) as col:
        col.fix_integrity()  # the last check must then find nothing more
        before = all_cards(col)
    after_install, learned = sample_anki.run(files.first_start_then_update, addon)
    assert after_install == before
    assert sample_anki.run(files.restart_then_uninstall) == learned
    assert not sample_anki.addon_folder.exists()
    sample_anki.run(files.study_without_memaid)


def test_pitfall_20_profiles_stay_apart(sample_anki):
    offline_anki.create_profile(sample_anki.base, "second")
    sample_anki.run(files.profiles_stay_apart)


def test_training_shows_progress_and_can_be_cancelled(sample_anki):
    sample_anki.run(files.training_shows_progress_and_can_be_cancelled)


def test_pitfall_17_study_goes_on_while_memaid_is_busy(anki):
    anki.run(files.study_while_the_worker_is_held)


def test_damaged_files_and_a_config_edited_by_hand(anki):
    anki.run(files.study_despite_faults, [])
    for path in anki.addon_folder.glob("user_files/*/*"):
        path.write_bytes(b"damaged" * 100)
    (anki.addon_folder / "config.json").write_text('{"grade_factors": [1, 2]}')
    anki.run(files.study_despite_faults, ["set it aside", "grade_factors"])


def test_user_files_that_cannot_be_written(anki):
    (anki.addon_folder / "user_files").touch()
    anki.run(files.study_despite_faults, ["cannot use"])


def test_settings_dialog(sample_anki):
    sample_anki.run(windows.settings_dialog)


def test_export_and_import(sample_anki, sample_path, tmp_path):
    sample_anki.run(windows.export_and_import, tmp_path, shipped_path("classic"))
    main(["train", str(sample_path), "--output", str(trained := tmp_path / "trained.json")])
    assert (tmp_path / "mine.json").read_text() == trained.read_text()


def test_report(sample_anki):
    sample_anki.run(windows.report, "95% confidence", 5)


def test_report_on_ten_reviews_with_classic(anki):
    with closing(Collection(str(anki.collection))) as col:
        add_review(col, past=[(1, 3)] * 10, interval=2)
        save_settings(col, Settings(network="classic"), Settings())
    anki.run(windows.report, "100.0% of 10 reviews", 1)


def test_why_this_interval_and_the_browser_column(anki):
    anki.run(windows.why_this_interval)


def test_reschedule(sample_anki):
    sample_anki.run(windows.reschedule)


def test_answers_given_elsewhere(anki, tmp_path):
    with running_server(tmp_path / "server") as url, socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))  # ours, and never listening
        stopped = f"http://127.0.0.1:{refusing.getsockname()[1]}/"
        anki.run(windows.answers_given_elsewhere, url, tmp_path / "phone.anki2", stopped)
