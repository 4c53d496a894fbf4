import csv
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from cards import add_review
from planning import intervals
from systems import COMMAND

from memaid.cli.main import main
from memaid.scheduler.networks.network_file import read_network, shipped_path


@pytest.fixture
def memaid(capsys):
    def run(*words):
        status = main([str(word) for word in words])
        output, errors = capsys.readouterr()
        if status:
            assert (output, errors.count("\n")) == ("", 1)
        return errors if status else output

    return run


def rows(table):
    return list(csv.DictReader(table.splitlines()))


def test_train_then_use_the_network_and_the_collection_is_untouched(memaid, demo_path, tmp_path):
    collection = Path(shutil.copy(demo_path, tmp_path))
    network = tmp_path / "network.json"
    assert memaid("train", collection, "--output", network) == ""
    assert read_network(network).record.answers > 5000
    for command in ("intervals", "predict"):
        shipped, own = (
            rows(memaid(command, collection, *more)) for more in ([], ["--network", network])
        )
        assert len(shipped) == len(own) > 1400
        assert shipped != own
    assert list(own[0]) == ["review_id", "recall"]
    assert "must not be the collection" in memaid("train", collection, "--output", collection)
    assert collection.read_bytes() == demo_path.read_bytes()
    assert {path.name for path in tmp_path.iterdir()} == {"collection.anki2", "network.json"}


@pytest.mark.parametrize("command", ["train", "report", "package"])
def test_an_output_that_cannot_be_a_file_is_refused(memaid, demo_path, tmp_path, command):
    words = [command] if command == "package" else [command, demo_path]
    for folder in (".", "", "..", "/", tmp_path):
        assert "is a folder" in memaid(*words, "--output", folder)
    assert "no folder" in memaid(*words, "--output", tmp_path / "missing" / "file")


def test_intervals_are_the_add_ons_and_config_overrides(memaid, col, tmp_path):
    card = add_review(col)
    expected = [card, *intervals(col, card)]
    col.close()
    assert (
        memaid("intervals", col.path)
        == f"card_id,again,hard,good,easy\n{','.join(map(str, expected))}\n"
    )
    (config := tmp_path / "config.json").write_text('{"desired_retention": 0.97}')
    assert int(rows(memaid("intervals", col.path, "--config", config))[0]["good"]) < expected[3]
    config.write_text('{"grade_factors": [1]}')
    assert "grade_factors" in memaid("intervals", col.path, "--config", config)
    assert "classic" in memaid("predict", col.path, "--network", shipped_path("classic"))


def test_an_empty_collection(memaid, col, tmp_path):
    col.close()
    assert memaid("intervals", col.path) == "card_id,again,hard,good,easy\n"
    assert memaid("predict", col.path) == "review_id,recall\n"
    assert memaid("train", col.path, "--output", tmp_path / "network.json") == ""


@pytest.mark.parametrize("share_kept", [0.01, 0.5])
def test_a_damaged_collection(memaid, demo_path, tmp_path, share_kept):
    content = demo_path.read_bytes()
    (path := tmp_path / "cut.anki2").write_bytes(content[: int(len(content) * share_kept)])
    assert "damaged" in memaid("intervals", path)


def test_every_command_reads_a_package(memaid, col, tmp_path):
    add_review(col)
    col.export_collection_package(str(package := tmp_path / "backup.colpkg"), False, False)
    for command in ("intervals", "predict"):
        assert len(rows(table := memaid(command, package))) > 0
        assert table == memaid(command, col.path)
    for command in ("train", "report"):
        assert memaid(command, package, "--output", tmp_path / command) == ""


def test_a_failure_in_ankis_library_is_one_line(memaid, col):
    col.db.execute("alter table revlog drop column factor")
    col.close()
    assert "Anki's library failed" in memaid("intervals", col.path)


def test_a_missing_collection_is_not_created(memaid, tmp_path):
    assert "no collection" in memaid("intervals", tmp_path / "missing.anki2")
    assert not list(tmp_path.iterdir())


def test_a_collection_that_is_open_in_anki(col):
    command = [COMMAND, "intervals", col.path]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == "memaid: collection.anki2 is open in Anki. Close Anki and try again.\n"


def test_report_is_one_file_in_which_a_deck_name_stays_text(memaid, col, tmp_path):
    deck, page = "</script><img src=x>", tmp_path / "report.html"
    add_review(col, deck)
    col.close()
    assert memaid("report", col.path, "--deck", deck, "--output", page) == ""
    html = page.read_text("utf-8")
    assert "\\u003c/script>\\u003cimg src=x>" in html
    assert not re.search(r"<(img|link)|<script src", html)
    assert "no deck named" in memaid("report", col.path, "--deck", "Nope", "--output", page)
    assert memaid("report", col.path, "--search", "tag:kidney", "--output", page) == ""
    assert "MemAid report: tag:kidney" in page.read_text("utf-8")
    assert "Invalid search" in memaid("report", col.path, "--search", "(dog", "--output", page)


def test_report_takes_new_cards_a_day_and_holds_a_search_but_no_card_text(memaid, col, tmp_path):
    card = add_review(col, past=((1, 1), (1, 1), (1, 3)), text="a private matter")
    col.close()
    page = tmp_path / "report.html"
    assert memaid("report", col.path, "--new-cards", 3, "--output", page) == ""
    html = page.read_text(encoding="utf-8")
    assert "start new cards at 3 a day" in html
    assert f"cid:{card}" in html
    assert "private matter" not in html
    for bad in (-1, 501):
        assert "from 0 to 500" in memaid("report", col.path, "--new-cards", bad, "--output", page)


def test_fit(memaid, tmp_path):
    (table := tmp_path / "murdock.csv").write_text("1,.94\n3,.77\n6,.40\n9,.26\n12,.24\n18,.16\n")
    result = json.loads(
        memaid("fit", table, "--trials", 100, "--json", "--plot", plot := tmp_path / "fit.svg")
    )
    assert (result["best"], round(result["power"]["b"], 4)) == ("exponential", -0.4979)
    assert all(title in plot.read_text("utf-8") for title in ("Plain", "Log-log", "Semi-log"))
    assert [row["nll"] for row in rows(memaid("fit", table, "--trials", 100))] == [
        "313.3652",
        "305.3056",
    ]
    assert "No such file" in memaid("fit", tmp_path / "missing.csv")
