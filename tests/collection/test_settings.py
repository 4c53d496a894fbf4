import json
import shutil

import pytest

from memaid.cli.package import ROOT
from memaid.collection.saved_settings import load_settings, save_settings
from memaid.gui.config_file import ConfigFile
from memaid.scheduler.errors import InputError
from memaid.scheduler.settings import Settings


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


def test_settings_of_a_newer_release_are_refused(col):
    col.set_config("memaid", {"version": 2, "changed": {}})
    with pytest.raises(InputError, match="newer"):
        load_settings(col, Settings())
