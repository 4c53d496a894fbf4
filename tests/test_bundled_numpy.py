"""Unpacking and healing, on a small stand-in for numpy. test_packaging.py loads the real one."""

import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from memaid import bundled_numpy
from memaid.bundled_numpy import archive_name, this_platform

START = """
import pathlib, sys
sys.path.append(sys.argv[1])
import bundled_numpy
bundled_numpy._LOCK_WAIT_SECONDS = float(sys.argv[2])
try:
    bundled_numpy.load_numpy(pathlib.Path(), pathlib.Path("cache").resolve())
    import numpy.late
    print(numpy.late.word)
except ImportError as error:
    print(f"{type(error).__name__}: {error}")
"""
FILES = {"numpy/__init__.py": "from . import core", "numpy/core.py": "x = 1"}


class Installation:
    def __init__(self, folder):
        self.folder, self.cache = folder, folder / "cache"
        python = f"cp{sys.version_info.major}{sys.version_info.minor}"
        self.archive = folder / archive_name(python, this_platform())
        self.archive.parent.mkdir()
        self.bundle("loaded")

    def bundle(self, word):
        with zipfile.ZipFile(self.archive, "w") as archive:
            for name, text in (FILES | {"numpy/late.py": f"word = {word!r}"}).items():
                archive.writestr(name, text)

    def launch(self, lock_wait=60):
        source = Path(bundled_numpy.__file__).parent
        command = [sys.executable, "-ESB", "-Xutf8", "-c", START, source, str(lock_wait)]
        return subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE, encoding="utf-8")

    def start(self, **options):
        return self.launch(**options).communicate()[0].strip()

    def unpacked(self, name):
        (path,) = self.cache.glob(f"*/numpy/{name}")
        return path


@pytest.fixture
def installed(tmp_path):
    return Installation(tmp_path)


@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_text("wo")])
@pytest.mark.parametrize("name", ["__init__.py", "late.py"])
def test_a_half_deleted_or_half_written_copy_heals(installed, name, harm):
    installed.start()
    harm(installed.unpacked(name))
    whole = installed.unpacked("core.py").stat()
    assert installed.start() == "loaded"
    # Windows would refuse a write to a library that another Anki has loaded.
    assert installed.unpacked("core.py").stat().st_mtime_ns == whole.st_mtime_ns


def test_a_file_spoilt_at_its_own_size_heals_at_the_next_start(installed):
    installed.start()
    installed.unpacked("core.py").write_text("x = y")
    assert "did not load: name 'y' is not defined" in installed.start()
    assert installed.start() == "loaded"


def test_an_update_replaces_the_copy_with_one_of_ordinary_permissions(installed):
    installed.start()
    installed.bundle("update")
    assert installed.start() == "update"
    copy = installed.unpacked("late.py").parent.parent
    assert copy.stat().st_mode == installed.archive.parent.stat().st_mode


def test_several_ankis_can_start_at_once(installed):
    ankis = [installed.launch() for _ in range(4)]
    assert [anki.communicate()[0] for anki in ankis] == ["loaded\n"] * 4


def test_nothing_is_written_while_another_anki_unpacks(installed):
    installed.cache.mkdir()
    with closing(sqlite3.connect(installed.cache / "lock")) as other_anki:
        other_anki.execute("begin exclusive")
        assert "locked" in installed.start(lock_wait=0)
        assert not list(installed.cache.glob("*/numpy"))
    assert installed.start() == "loaded"


def test_each_failure_names_its_own_cause(installed):
    installed.cache.touch()
    assert installed.start().startswith("ImportError: numpy could not be unpacked to")
    installed.archive.write_bytes(installed.archive.read_bytes()[:50])
    assert installed.start().endswith(".zip is damaged; install it again")
    installed.archive.unlink()
    assert installed.start().startswith("NoBundledNumpyError: this build has no numpy for Python")
    (installed.folder / "numpy.py").write_text("raise ImportError('Advice') from OSError('no DLL')")
    assert installed.start().endswith("numpy.py, did not load: no DLL")
