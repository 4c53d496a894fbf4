"""Anki's own installer, while the bundled numpy is loaded. Windows locks loaded libraries."""

import io
import shutil
import sys
import zipfile
from pathlib import Path

import without_a_window as scenarios
from systems import AWKWARD_NAME, in_a_new_python

from memaid.bundled_numpy import this_platform
from memaid.cli import offline_anki
from memaid.cli.package import build, fetch_numpy


def with_another_numpy(addon, path):
    with zipfile.ZipFile(addon) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            content = io.BytesIO(old.read(name))
            if name.startswith("vendor/"):
                with zipfile.ZipFile(content, "a") as numpy:
                    numpy.writestr("newer", "")
            new.writestr(name, content.getvalue())
    return path


def test_install_update_and_delete_while_numpy_is_loaded(demo_path, tmp_path):
    (home := tmp_path / AWKWARD_NAME).mkdir()
    base, addon = home / "Anki2", home / "memaid.ankiaddon"
    build(addon, fetch_numpy({(f"cp3{sys.version_info.minor}", this_platform())}))
    collection = shutil.copyfile(demo_path, offline_anki.create_profile(base, AWKWARD_NAME))
    offline_anki.install(base, addon)

    update = with_another_numpy(addon, home / "update.ankiaddon")
    untrained, learned, old_numpy = in_a_new_python(
        scenarios.learn_then_update, base, collection, update
    )
    assert learned != untrained

    retention, days, new_numpy = in_a_new_python(scenarios.restart_then_delete, base, collection)
    assert (retention, days) == (0.85, learned)
    assert Path(new_numpy, "newer").exists()
    assert not Path(old_numpy).exists()
    assert list((base / "addons21").iterdir()) == []
