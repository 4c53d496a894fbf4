"""Starts the real Anki interface with the built add-on. The checks are in the in_anki_ files."""

import json
import shutil
from contextlib import closing

import in_anki_files as files
import in_anki_lifecycle as lifecycle
import in_anki_reviewer as reviewer
import in_anki_windows as windows
import pytest
from anki.collection import Collection
from cards import add_review, all_cards, set_options

from memaid.cli import offline_anki
from memaid.cli.main import main
from memaid.collection.saved_settings import save_settings
from memaid.scheduler.networks.network_file import shipped_path
from memaid.scheduler.settings import Settings

from harness.sync_server import Device


@pytest.mark.parametrize(
    ("fsrs", "network"),
    [(False, "classic"), (False, "calibrated"), (True, "calibrated")],
)
def test_every_kind_of_answer(anki, fsrs, network):
    anki.run(reviewer.every_kind_of_answer, fsrs, network)


def test_an_answer_writes_one_card_and_one_undo_takes_it_back(anki):
    anki.run(reviewer.undo_and_redo)


def test_the_interval_shown_is_stored(demo_anki):
    demo_anki.run(reviewer.buttons_stand_while_the_network_changes)


def test_an_error_falls_back_to_anki(anki):
    anki.run(reviewer.an_error_falls_back_to_anki)


@pytest.mark.parametrize("silently", [False, True])
def test_being_overridden_is_noticed(anki, silently):
    anki.run(reviewer.something_overrides_memaid, silently)


def test_switched_off(anki):
    anki.run(reviewer.switched_off)


def test_rivals_are_mentioned_once_and_memaid_wins(anki):
    (rival := anki.addon_folder.with_name("123")).mkdir()
    (rival / "__init__.py").touch()
    (rival / "meta.json").write_text(json.dumps({"name": "Some Load Balancer"}))
    anki.run(reviewer.memaid_wins_over_rivals, ["Some Load Balancer", "custom scheduling"])
    anki.run(reviewer.memaid_wins_over_rivals, [])


def test_install_update_restart_and_remove(demo_anki, addon):
    with closing(Collection(str(demo_anki.collection))) as col:
        col.fix_integrity()  # the last check must then find nothing more
        before = all_cards(col)
    after_install, learned = demo_anki.run(files.first_start_then_update, addon)
    assert after_install == before
    assert demo_anki.run(files.restart_then_uninstall) == learned
    assert not demo_anki.addon_folder.exists()
    demo_anki.run(files.study_without_memaid)


def test_profiles_stay_apart(demo_anki):
    offline_anki.create_profile(demo_anki.base, "second")
    demo_anki.run(files.profiles_stay_apart)


def test_training_shows_progress_and_can_be_cancelled(demo_anki):
    demo_anki.run(files.training_shows_progress_and_can_be_cancelled)


def test_study_goes_on_while_memaid_is_busy(anki):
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


def test_settings_dialog(demo_anki):
    demo_anki.run(windows.settings_dialog)


def test_export_and_import(demo_anki, demo_path, tmp_path):
    demo_anki.run(windows.export_and_import, tmp_path, shipped_path("classic"))
    main(["train", str(demo_path), "--output", str(trained := tmp_path / "trained.json")])
    assert (tmp_path / "mine.json").read_text("utf-8") == trained.read_text("utf-8")


def test_report(demo_anki):
    demo_anki.run(windows.report, "95% confidence", 4)


def test_report_on_ten_reviews_with_classic(anki):
    with closing(Collection(str(anki.collection))) as col:
        add_review(col, past=[(1, 3)] * 10, interval=2)
        save_settings(col, Settings(network="classic"), Settings())
    anki.run(windows.report, "100.0% of 10 reviews", 1)


def test_the_report_opens_costly_cards_and_takes_new_cards_a_day(anki):
    with closing(Collection(str(anki.collection))) as col:
        add_review(col)
        text = windows.HOSTILE.replace("<", "&lt;")
        costly = add_review(col, past=((1, 1), (1, 1), (1, 3)), text=text)
    anki.run(windows.acting_on_the_report, costly)


def test_why_this_interval_and_the_browser_column(anki):
    anki.run(windows.why_this_interval)


def test_answers_given_elsewhere(anki, tmp_path, server, stopped_server):
    anki.run(windows.answers_given_elsewhere, server, tmp_path / "phone.anki2", stopped_server)


def test_plan_uses_ankis_own_sync_and_works_offline(anki, server, stopped_server):
    anki.run(lifecycle.plan_syncs_as_anki_does, server, stopped_server)


def test_syncs_at_opening_and_closing_are_followed(anki, tmp_path, server):
    cards = anki.run(lifecycle.link_up, server, phone := tmp_path / "phone.anki2")
    late = lifecycle.answer_on_phone(server, phone, cards[0])
    desktop = Device(anki.collection, server)
    desktop.sync()
    desktop.col.close()
    anki.run(lifecycle.sync_as_the_profile_opens_and_closes, server, phone, cards, late)


@pytest.mark.parametrize("seed", [0, 1])
def test_memaid_still_schedules_after_any_event(demo_anki, server, seed):
    demo_anki.run(lifecycle.random_events, seed, server)


def test_a_hook_that_fails_stays_and_stops_nothing(anki):
    anki.run(lifecycle.a_hook_that_fails_stays_and_stops_nothing)


def test_deck_options_saved_while_a_card_shows_apply_to_it(anki):
    anki.run(lifecycle.options_saved_while_a_card_shows)


def test_a_deleted_add_on_stops_and_leaves_no_folder(anki):
    anki.run(lifecycle.deleted_while_running)
    assert not anki.addon_folder.exists()


def test_of_two_installed_copies_one_runs(anki):
    shutil.copytree(anki.addon_folder, second := anki.addon_folder.with_name("other_copy"))
    anki.run(lifecycle.installed_twice)
    assert not (second / "user_files").exists()


def test_the_v1_scheduler_gets_a_word_about_upgrading(anki):
    with closing(Collection(str(anki.collection))) as col:
        col.set_config("schedVer", 1)
    anki.run(lifecycle.old_scheduler)


def test_a_retention_that_fsrs_already_had_is_no_change_of_settings(anki):
    with closing(Collection(str(anki.collection))) as col:
        col.set_config("fsrs", True)
        set_options(col, "Strict", desiredRetention=0.97)
        weak = {"past": ((1, 1), (1, 1), (1, 1), (2, 3)), "interval": 100}
        add_review(col, "Strict", **weak)
        card = add_review(col, "Strict", elapsed=99, **weak)
    anki.run(lifecycle.first_start_with_fsrs_at_97, card)


def test_an_update_keeps_an_edited_config_file(anki, addon):
    anki.run(lifecycle.config_edited_then_updated, addon)
    assert anki.run(lifecycle.default_retention) == 0.8


def test_settings_keep_what_was_entered(anki):
    anki.run(windows.settings_keep_what_was_entered)
