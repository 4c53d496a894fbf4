"""The installed command, for someone whose folder has spaces and letters beyond ASCII."""

import json
import os
import shutil
import subprocess
from contextlib import closing

import pytest
from anki.collection import Collection
from cards import add_review
from planning import intervals
from systems import AWKWARD_NAME, COMMAND, WINDOWS

from memaid.scheduler.settings import Settings


@pytest.fixture
def home(tmp_path):
    (folder := tmp_path / AWKWARD_NAME).mkdir()
    return folder


@pytest.fixture
def memaid(home):
    (scratch := home / "Temp").mkdir()
    variables = os.environ | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(scratch))
    variables["PYTHONIOENCODING"] = "cp1252"  # as a Western Windows writes to a pipe

    def run(*words):
        done = subprocess.run(
            [COMMAND, *words], env=variables, capture_output=True, encoding="cp1252", check=False
        )
        assert list(scratch.iterdir()) == []  # Windows deletes no file that is still open
        return done.returncode, done.stdout or done.stderr

    return run


def test_a_package_is_read_and_its_report_written(memaid, home):
    package, config, page = (home / f"{AWKWARD_NAME}.{end}" for end in ("colpkg", "json", "html"))
    config.write_text(json.dumps({"desired_retention": 0.8}), "utf-16")  # PowerShell's default
    with closing(Collection(str(home / "collection.anki2"))) as col:
        card = add_review(col, AWKWARD_NAME)
        row = ",".join(map(str, [card, *intervals(col, card, Settings(desired_retention=0.8))]))
        col.export_collection_package(str(package), include_media=False, legacy=False)
    status, table = memaid("intervals", package, "--config", config)
    assert (status, table.splitlines()[1:]) == (0, [row])
    assert memaid("report", package, "--deck", AWKWARD_NAME, "--output", page) == (0, "")
    assert json.dumps(f"MemAid report: {AWKWARD_NAME}") in page.read_text("utf-8")


def test_a_refusal_is_one_line_and_leaves_no_copy(memaid, home):
    with closing(Collection(str(path := home / "Zoë 山田.anki2"))):
        # The second starts as a path on a network drive does.
        for spelling in [path, rf"\\?\{path}"] if WINDOWS else [path]:
            assert memaid("intervals", spelling) == (
                1,
                "memaid: Zoë \\u5c71\\u7530.anki2 is open in Anki. Close Anki and try again.\n",
            )
    os.truncate(shutil.copyfile(path, damaged := home / "cut.anki2"), path.stat().st_size // 2)
    assert memaid("intervals", damaged) == (
        1,
        "memaid: cut.anki2 is damaged: its database is corrupt.\n",
    )
