"""The built add-on and the built wheel. These tests fetch numpy's wheels with pip."""

import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import tempfile
import time
import zipfile
from pathlib import Path

import in_anki_files as scenarios
import pytest

from memaid.bundled_numpy import this_platform
from memaid.cli import package
from memaid.cli.package import PLATFORMS, ROOT
from memaid.scheduler.errors import InputError

from harness.real_anki import RealAnki


@pytest.fixture
def python_without_numpy(tmp_path):
    """A Python with every package of this one, except numpy and those that need it."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    (packages,) = (tmp_path / "bare").glob("lib/python*/site-packages")
    for path in Path(sysconfig.get_path("purelib")).iterdir():
        if not path.name.startswith(("numpy", "scipy", "matplotlib")):
            (packages / path.name).symlink_to(path)
    python = tmp_path / "bare" / "bin" / "python"
    assert subprocess.run(
        [python, "-c", "import numpy"], capture_output=True, check=False
    ).returncode
    return [str(python)]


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
    if not {"__main__", "conftest", "cversions", "distutils"} & set(module.name.split(".")):
        importlib.import_module(module.name)
"""


def test_other_add_ons_can_use_all_of_the_bundled_numpy_and_scipy(
    addon_with_numpy, python_without_numpy, tmp_path
):
    shutil.unpack_archive(addon_with_numpy, folder := tmp_path / "addon", "zip")
    for path in Path(sysconfig.get_path("purelib")).glob("scipy*"):
        (folder / path.name).symlink_to(path)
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


def test_without_a_usable_numpy_anki_schedules(anki, python_without_numpy):
    anki.python = python_without_numpy
    anki.run(scenarios.study_without_memaid, "no numpy for Python")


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


def test_the_wheel_builds_the_same_add_on_outside_the_checkout(addon, tmp_path):
    source = shutil.copytree(
        ROOT, tmp_path / "source", ignore=shutil.ignore_patterns(".*", "build", "*.egg-info")
    )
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
        [sys.executable, "-c", script], cwd=tmp_path, env=variables, text=True
    )
    assert root.strip() == str(tmp_path / "site" / "memaid")
    assert (tmp_path / "again.ankiaddon").read_bytes() == addon.read_bytes()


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
