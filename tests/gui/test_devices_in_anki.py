"""Real Anki with other devices, other collections and other releases' settings."""

import in_anki_settings_kept as kept
import in_anki_three_devices as three_devices
import pytest
from cards import add_review

from memaid.cli import offline_anki
from memaid.collection.saved_settings import save_settings
from memaid.scheduler.settings import Settings

from harness.sync_server import Device


@pytest.mark.parametrize("seed", [0])  # each takes a minute; add more to search further
def test_two_desktops_and_a_phone_lose_nothing(anki, server, stopped_server, seed):
    offline_anki.create_profile(anki.base, "second")
    anki.timeout = 400
    anki.run(three_devices.random_events, seed, server, stopped_server)


@pytest.mark.parametrize("how", ["download", "import"])
def test_a_setting_saved_on_a_new_computer_wipes_none(anki, col, server, tmp_path, how):
    add_review(col)
    theirs = Settings().overridden(
        {
            "exams": [{"deck": 1, "date": "2030-06-01", "retention": 0.95}],
            "days_off": [["2030-08-01", "2030-08-14"]],
            "excluded_decks": [col.decks.id("Left")],
            "button_grades": {"hard": 2},
        }
    )
    save_settings(col, theirs, Settings())
    Device(col, server).full_sync(upload=True)
    package = tmp_path / "theirs.colpkg"
    col.export_collection_package(str(package), include_media=False, legacy=False)
    col.reopen()
    arrived = anki.run(kept.a_new_computer, server, package if how == "import" else None)
    assert arrived == theirs.to_config()


def test_a_restored_backup_has_its_own_settings(anki):
    anki.run(kept.a_restored_backup)


def test_what_a_phone_brings_back_is_taken_away_again(anki, server, tmp_path):
    anki.run(kept.a_phone_brings_back_old_settings_and_the_loader, server, tmp_path / "phone.anki2")


def test_a_sync_that_fails_is_told_once(anki, server, stopped_server):
    anki.run(kept.a_sync_that_fails_is_told_once, server, stopped_server)


def test_a_window_that_opens_during_a_sync_does_not_go_with_its_progress_window(anki):
    anki.run(kept.a_window_outlives_the_progress_window)


def test_study_extra_syncs_first(anki, server, tmp_path):
    anki.run(kept.study_extra_syncs_first, server, tmp_path / "phone.anki2")


def test_settings_from_a_newer_release_are_left_as_they_are(anki):
    anki.run(kept.settings_from_a_newer_release)


def test_every_window_opens_on_an_empty_profile_and_saves_nothing(anki, tmp_path):
    anki.run(kept.every_window_on_an_empty_profile, tmp_path)
