"""The built add-on and the built wheel. These tests fetch numpy's wheels with pip."""

import json
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import tempfile
import time
import venv
import zipfile
from pathlib import Path
from types import SimpleNamespace

import in_anki_files as scenarios
import in_anki_from_ankiweb as from_ankiweb
import pytest
from systems import needs_node

from memaid.bundled_numpy import archive_name, this_platform
from memaid.cli import package
from memaid.cli.main import main
from memaid.cli.offline_anki import create_profile
from memaid.cli.package import PLATFORMS, ROOT
from memaid.scheduler.errors import InputError
from memaid.scheduler.history.days import now_ms

from harness.phone import PhoneCard, running_phone
from harness.real_anki import PROFILE, RealAnki

VERSION = json.loads((ROOT / "manifest.json").read_bytes())["human_version"]

HIDE_NUMPY = """
import pkgutil, site, sys, types

finder = pkgutil.get_importer(PACKAGES)
sys.path_importer_cache[PACKAGES] = types.SimpleNamespace(
    find_spec=lambda name, target=None: None if name == "numpy" else finder.find_spec(name, target)
)
site.addsitedir(PACKAGES)
"""


@pytest.fixture(scope="module")
def python_without_numpy(tmp_path_factory):
    """A Python with every package of this one, except numpy. Links would need rights on Windows."""
    venv.create(bare := tmp_path_factory.mktemp("bare"), symlinks=sys.platform != "win32")
    paths = sysconfig.get_paths("venv", {"base": bare, "platbase": bare})
    script = f"PACKAGES = {sysconfig.get_path('purelib')!r}{HIDE_NUMPY}"
    Path(paths["purelib"], "hide_numpy.py").write_text(script, encoding="utf-8")
    Path(paths["purelib"], "hide_numpy.pth").write_text("import hide_numpy")
    python = shutil.which("python", path=paths["scripts"])
    done = subprocess.run([python, "-c", "import anki.buildinfo, numpy"], capture_output=True)
    assert b"No module named 'numpy'" in done.stderr
    return [python]


@pytest.fixture(scope="module")
def addon_with_numpy(tmp_path_factory):
    package.package(addon := tmp_path_factory.mktemp("built") / "memaid.ankiaddon", [])
    return addon


SHARE_THE_BUNDLED_NUMPY = """
import importlib, pathlib, pkgutil
from bundled_numpy import load_numpy

load_numpy(pathlib.Path(), pathlib.Path("cache").resolve())
from numpy import *
import numpy, scipy.optimize, scipy.stats

assert pathlib.Path(numpy.__file__).is_relative_to(pathlib.Path("cache").resolve())
quantile = scipy.optimize.brentq(lambda x: scipy.stats.norm.cdf(x) - 0.975, 0, 5)
numpy.testing.assert_allclose(quantile, 1.96, atol=1e-3)
for module in pkgutil.walk_packages(numpy.__path__, "numpy."):
    # These are scripts, or need tools that not even a whole numpy has.
    left_out = {"__main__", "conftest", "cversions", "distutils", "_distutils"}
    if not left_out & set(module.name.split(".")):
        importlib.import_module(module.name)
"""


def test_other_add_ons_can_use_all_of_the_bundled_numpy_and_scipy(
    addon_with_numpy, python_without_numpy, tmp_path
):
    shutil.unpack_archive(addon_with_numpy, folder := tmp_path / "addon", "zip")
    subprocess.run([*python_without_numpy, "-c", SHARE_THE_BUNDLED_NUMPY], cwd=folder, check=True)


def test_the_built_package_schedules_where_numpy_is_not_installed(
    addon_with_numpy, python_without_numpy, tmp_path
):
    with zipfile.ZipFile(addon_with_numpy) as archive:
        names = archive.namelist()
    assert f"vendor/numpy-cp313-{this_platform()}.zip" in names
    assert not [
        name
        for name in names
        if "__pycache__" in name or name.startswith(("tests", "tools", "docs"))
    ]
    anki = RealAnki.installed(tmp_path / "base", addon_with_numpy)
    anki.python = python_without_numpy
    assert Path(anki.run(scenarios.study_and_hold_nothing_open)).is_relative_to(
        anki.base / "memaid-numpy"
    )


@needs_node
def test_it_works_in_the_numbered_folder_that_ankiweb_gives_it(
    addon_with_numpy, python_without_numpy, demo_path, tmp_path
):
    from aqt.addons import AddonManager
    from aqt.profiles import ProfileManager

    anki = RealAnki(tmp_path / "base", python_without_numpy)
    shutil.copyfile(demo_path, create_profile(anki.base, PROFILE))
    manager = AddonManager.__new__(AddonManager)  # installing needs no main window
    manager.mw = SimpleNamespace(pm=ProfileManager(anki.base))
    from_ankiweb.install(manager, addon_with_numpy)
    seen = anki.run(from_ankiweb.use_every_part_then_update, addon_with_numpy)
    assert seen["version"] == VERSION
    assert Path(seen["numpy"]).is_relative_to(anki.base / "memaid-numpy")
    with running_phone(Path(seen["phone file"])) as phone:
        shown = phone.show(PhoneCard(*seen["card"]), now_ms())
    assert shown.intervals == pytest.approx(seen["days"], rel=0.1, abs=1)


def test_another_platform_s_file_says_so_and_anki_schedules(python_without_numpy, tmp_path):
    other = next(platform for platform in PLATFORMS if platform != this_platform())
    major, minor = sys.version_info[:2]
    addon = tmp_path / "other.ankiaddon"
    package.build(addon, {archive_name(f"cp{major}{minor}", other): b""})
    anki = RealAnki.installed(tmp_path / "base", addon)
    anki.python = python_without_numpy
    anki.run(scenarios.study_without_memaid, f"ends in {this_platform()}.ankiaddon")


def test_a_wheel_with_another_hash_is_refused(monkeypatch, tmp_path):
    pins = dict.fromkeys(package._pinned_wheels(), "0" * 64)
    monkeypatch.setattr(package, "_pinned_wheels", lambda: pins)
    with pytest.raises(InputError, match="pinned SHA-256"):
        package.package(tmp_path / "memaid.ankiaddon", ["macos-arm64"])
    assert not list(tmp_path.iterdir())


def test_each_platform_has_one_pinned_wheel():
    for system, machine in PLATFORMS.values():
        wheels = [
            n
            for n in package._pinned_wheels()
            if f"-cp313-{system}" in n and n.endswith(f"{machine}.whl")
        ]
        assert len(wheels) == 1


def test_the_wheel_builds_the_same_add_on_and_has_the_manifest_s_version(addon, tmp_path):
    unwanted = shutil.ignore_patterns(".*", "build", "dist", "*.egg-info")
    source = shutil.copytree(ROOT, tmp_path / "source", ignore=unwanted)
    install = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-deps",
        "--target",
        tmp_path / "site",
        source,
    ]
    subprocess.run(install, check=True)
    script = (
        "import pathlib, memaid.cli.package as p, memaid.cli.demo, memaid.cli.collection_commands;"
        "p._pinned_wheels(); p.build(pathlib.Path('again.ankiaddon'), {}); print(p.ROOT)"
    )
    variables = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    root = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, env=variables, encoding="utf-8"
    )
    assert root.strip() == str(tmp_path / "site" / "memaid")
    assert (tmp_path / "again.ankiaddon").read_bytes() == addon.read_bytes()
    assert (tmp_path / "site" / f"memaid-{VERSION}.dist-info").is_dir()


def test_the_command_prints_the_manifest_s_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"memaid {VERSION}\n"


@pytest.mark.skipif(sys.platform == "win32", reason="sends Ctrl+C to a process group")
def test_the_demo_opens_anki_learns_and_leaves_nothing(tmp_path):
    variables = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    command = [Path(sys.executable).with_name("memaid"), "demo"]
    # A short path, because Anki opens a socket in it.
    with tempfile.TemporaryDirectory() as scratch:
        variables |= {
            "TMPDIR": scratch,
            "XDG_CACHE_HOME": str(tmp_path),
            "XDG_DATA_HOME": str(tmp_path),
        }
        with subprocess.Popen(command, env=variables, start_new_session=True) as demo:
            for _ in range(600):
                learned = list(Path(scratch).glob("*/base/addons21/*/user_files/*/calibrated.json"))
                if learned or demo.poll() is not None:
                    break
                time.sleep(0.1)
            os.killpg(demo.pid, signal.SIGINT)
        assert learned
        assert not list(Path(scratch).iterdir())
