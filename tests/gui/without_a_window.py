"""Scenarios for a new Python with Anki's installer but no main window, and no numpy of its own."""

import importlib
import shutil
import sys
import sysconfig
from contextlib import closing
from importlib.machinery import PathFinder
from pathlib import Path
from types import SimpleNamespace

from anki.collection import Collection
from anki.lang import set_lang

from memaid.cli import offline_anki

ADDON = "memaid_anki"


class WithoutInstalledNumpy(PathFinder):
    """Official Anki has none."""

    @classmethod
    def find_spec(cls, name, path=None, target=None):
        if name == "numpy":
            installed = Path(sysconfig.get_path("platlib"))
            path = [folder for folder in sys.path if Path(folder) != installed]
        return super().find_spec(name, path, target)


def module(name):
    return importlib.import_module(f"{ADDON}.{name}")


def start(base):
    """Loads the installed add-on as far as it goes without a window."""
    sys.meta_path[sys.meta_path.index(PathFinder)] = WithoutInstalledNumpy
    set_lang("en")  # as Anki has by then: its deck list translates text as it is imported
    manager, loaded = offline_anki.addon_manager(Path(base)), []
    # As Anki does when there is no bin. A bin would fill up, and can take a file that is locked.
    sys.modules["aqt.utils"].send2trash = shutil.rmtree
    sys.path.insert(0, manager.addonsFolder())
    manager.mw.addonManager = manager
    manager.mw.taskman = SimpleNamespace(run_on_main=loaded.append)
    loader = module("gui.startup").Loader(module("gui.shared.addon").Addon(manager.mw, ADDON))
    loader._thread.join()
    assert loaded == [loader._connect], loader._problem
    assert Path(sys.modules["numpy"].__file__).is_relative_to(base)
    return manager, loader.addon


def open_profile(addon):
    def notify(_topic, text):
        raise AssertionError(text)

    files = module("learning.profile_files").ProfileFiles(addon.folder / "user_files" / "a", notify)
    return module("learning.profile").Profile(files)


def intervals(col, model):
    cards = col.db.list("select id from cards where type = 2 order by id limit 20")
    decide = module("collection.answering").decide
    return [decide(col, card, model).intervals.days[0].tolist() for card in cards]


def user_files(addon):
    return {
        path: path.read_bytes() for path in addon.folder.glob("user_files/**/*") if path.is_file()
    }


def learn_then_update(base, collection, update):
    manager, addon = start(base)
    config = addon.folder / "config.json"
    config.write_text(config.read_text("utf-8").replace("0.9,", "0.85,"), "utf-8")
    profile, settings = open_profile(addon), addon.config.read()
    with closing(Collection(collection)) as col:
        untrained = intervals(col, profile.follow(col, settings))
        profile.train()
        before = user_files(addon)
        assert manager.install(update).compatible
        assert user_files(addon) == before
        importlib.import_module("numpy.fft")  # a library that has not been loaded yet
        return untrained, intervals(col, profile.follow(col, settings)), numpy_folder()


def restart_then_delete(base, collection):
    manager, addon = start(base)
    profile, settings = open_profile(addon), addon.config.read()
    with closing(Collection(collection)) as col:
        days = intervals(col, profile.follow(col, settings))
    manager.deleteAddon(ADDON)
    return settings.desired_retention, days, numpy_folder()


def numpy_folder():
    return str(Path(sys.modules["numpy"].__file__).parent.parent)
