import json
import shutil
from dataclasses import replace
from datetime import date

import pytest

from memaid.cli.package import ROOT
from memaid.collection.saved_settings import load_settings, save_settings, unreadable_settings
from memaid.gui.shared.config_file import ConfigFile
from memaid.scheduler.errors import InputError
from memaid.scheduler.settings import Exam, Settings


def test_config_file_holds_the_defaults():
    assert json.loads((ROOT / "config.json").read_text("utf-8")) == Settings().to_config()


def test_letter_case_and_partial_buttons():
    settings = Settings().overridden({"Network": "Classic", "button_grades": {"Hard": 2}})
    assert (settings.network, settings.button_grades) == ("classic", (1, 2, 4, 5))


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("network", "fsrs"),
        ("enabled", "no"),
        ("grade_factors", [1, 1, 1]),
        ("grade_factors", [1, 1, 1, 0, 1, 1]),
        ("grade_factors", [1, 1, 1, float("nan"), 1, 1]),
        ("grade_factors", [1, 1, 1, True, 1, 1]),
        ("button_grades", {"again": 3}),
        ("button_grades", {"hard": 5}),
        ("button_grades", {"easy": 6}),
        ("button_grades", {"good": [4]}),
        ("button_grades", {"okay": 4}),
        ("desired_retention", 90),
        ("ignore_history_before", "01/02/2024"),
        ("days_off", [["2026-08-14", "2026-08-01"]]),
        ("days_off", [["2026-08-14", "2126-08-01"]]),
        ("excluded_decks", ["Default"]),
        ("desired_retension", 0.9),
    ],
)
def test_invalid_values_are_refused_by_name(key, value):
    with pytest.raises(InputError, match=key):
        Settings().overridden({key: value})


def test_only_changes_are_saved_in_the_collection(col):
    save_settings(col, Settings(), Settings())
    assert col.get_config("memaid", None) is None
    changed = Settings().overridden({"days_off": [["2026-08-01", "2026-08-14"]]})
    save_settings(col, changed, Settings())
    loaded = load_settings(col, Settings(desired_retention=0.8))
    assert (loaded.days_off, loaded.desired_retention) == (changed.days_off, 0.8)


@pytest.fixture
def addon_folder(tmp_path):
    shutil.copy(ROOT / "config.json", tmp_path)
    return tmp_path


def update(folder):
    for path in folder.iterdir():
        if path.name != "user_files":
            path.unlink()
    shutil.copy(ROOT / "config.json", folder)


def test_edits_to_the_config_file_outlive_updates_until_taken_back(addon_folder):
    config, path = ConfigFile(addon_folder), addon_folder / "config.json"
    path.write_text(path.read_text("utf-8").replace("0.9,", "0.8,"), encoding="utf-8-sig")
    for _ in range(3):
        assert config.read() == Settings(desired_retention=0.8)
        update(addon_folder)
    config.read()
    shutil.copy(ROOT / "config.json", path)
    assert config.read() == Settings()
    update(addon_folder)
    assert config.read() == Settings()


@pytest.mark.parametrize("content", ["[1]", "", '{"network": }', "null"])
def test_a_config_file_that_holds_no_settings_is_refused_and_left_as_it_is(addon_folder, content):
    (addon_folder / "config.json").write_text(content)
    with pytest.raises(InputError, match=r"config\.json"):
        ConfigFile(addon_folder).read()
    assert (addon_folder / "config.json").read_text("utf-8") == content


@pytest.mark.parametrize("key", ["memaid", "memaidEntries"])
def test_settings_of_a_newer_version_are_never_overwritten(col, key):
    col.set_config(key, newer := {"version": 2, "changed": {"network": 7}})
    with pytest.raises(InputError, match="newer"):
        save_settings(col, Settings(network="classic"), Settings())
    assert col.get_config(key) == newer


def test_damaged_settings_are_refused_until_saved_again(col):
    col.set_config("memaid", [1])
    with pytest.raises(InputError, match="damaged"):
        load_settings(col, Settings())
    save_settings(col, Settings(), Settings())
    assert load_settings(col, Settings()) == Settings()


def test_what_a_later_release_saved_is_kept_and_the_rest_applies(col):
    in_room = {"deck": 5, "date": "2030-01-01", "retention": 0.9, "room": "Hall B"}
    by_topic = {"topic": "kidney", "date": "2030-02-01", "retention": 0.9}
    changed = {"colour": [1, 2], "network": "third", "phones": True, "exams": [in_room, by_topic]}
    col.set_config("memaid", {"version": 1, "changed": changed, "at": 5, "more": "kept"})
    settings = load_settings(col, Settings())
    assert settings == Settings(phones=True, exams=(Exam(5, date(2030, 1, 1), 0.9),))
    assert unreadable_settings(col) == ["network"]

    stricter = Exam(5, date(2030, 1, 1), 0.97)
    save_settings(col, replace(settings, phones=False, exams=(stricter,)), Settings())
    saved = col.get_config("memaid")
    assert saved["more"] == "kept"
    assert saved["changed"] == {
        "colour": [1, 2],
        "network": "third",
        "exams": [in_room | {"retention": 0.97}, by_topic],
    }
    save_settings(col, Settings(), Settings())
    assert col.get_config("memaid")["changed"]["exams"] == [by_topic]


def test_saving_leaves_alone_a_setting_that_is_this_computers_default(col):
    save_settings(col, Settings(desired_retention=0.8), Settings())
    other_defaults = Settings(desired_retention=0.8, excluded_decks=(5,))
    save_settings(col, replace(other_defaults, excluded_decks=()), other_defaults)
    assert load_settings(col, Settings()).desired_retention == 0.8
    assert load_settings(col, other_defaults).excluded_decks == ()


@pytest.mark.parametrize(
    "invalid", [{"excluded_decks": (None,)}, {"exams": (Exam(None, date(2030, 1, 1), 0.9),)}]
)
def test_nothing_invalid_is_saved(col, invalid):
    with pytest.raises(InputError):
        save_settings(col, Settings(**invalid), Settings())
    assert col.get_config("memaid", None) is None
