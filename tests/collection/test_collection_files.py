"""Every kind of file that holds a collection, written by Anki itself, and those that hold none."""

import os
import random
import sqlite3
import subprocess
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
import zstandard
from anki.collection import Collection, ExportAnkiPackageOptions
from anki.errors import DBError
from cards import add_new, add_review, all_cards, set_options
from systems import COMMAND, needs_a_file_size_limit

from memaid.collection import unpacking
from memaid.collection.presets import preset_of
from memaid.collection.private_copy import open_copy
from memaid.collection.review_log import read_snapshot
from memaid.collection.saved_settings import load_settings, save_settings
from memaid.scheduler.errors import InputError
from memaid.scheduler.settings import Settings

SETTINGS = Settings(desired_retention=0.85)
ZSTD_HEADER = zstandard.FRAME_HEADER + b"\x00\x58"
MEDIA_BYTES = 2_000_000


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    col = Collection(str(folder / "plain.anki2"))
    col.media.write_data("sound.mp3", random.Random(0).randbytes(MEDIA_BYTES))
    for interval in (5, 20, 60):
        add_review(col, "Words", interval=interval, text=f"{interval} [sound:sound.mp3]")
    set_options(col, "Words", rev={"maxIvl": 77})
    save_settings(col, SETTINGS, Settings())
    col.db.execute("update col set crt = crt - 100 * 86400")
    for age, legacy in (("modern", False), ("legacy", True)):
        for name, scheduling in ((age, True), (f"{age}-shared", False)):
            options = ExportAnkiPackageOptions(
                with_scheduling=scheduling, with_deck_configs=True, with_media=True, legacy=legacy
            )
            col.export_anki_package(
                out_path=str(folder / f"{name}.apkg"), options=options, limit=None
            )
        col.export_collection_package(str(folder / f"{age}.colpkg"), True, legacy)
        col.reopen()
        with zipfile.ZipFile(folder / f"{age}.colpkg") as package:
            package.extractall(folder, [n for n in package.namelist() if n.startswith("coll")])
    col.close()
    (folder / "BACKUP.ZIP").write_bytes((folder / "modern.colpkg").read_bytes())
    zipped(
        folder / "oldest.apkg", {"collection.anki2": (folder / "collection.anki21").read_bytes()}
    )
    return folder


def zipped(path, entries, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return path


def edited(source, target, *statements):
    target.write_bytes(source.read_bytes())
    with closing(sqlite3.connect(target)) as db, db:
        for statement in statements:
            db.execute(statement)
    return target


def contents(path):
    with open_copy(path) as col:
        maximum = preset_of(col, col.decks.id_for_name("Words"), Settings()).maximum
        log = read_snapshot(col).log.to_rows().tolist()
        return all_cards(col), log, maximum, col.sched.today


def refusal(path):
    with pytest.raises(InputError) as raised, open_copy(path):
        pass
    assert "\n" not in str(raised.value)
    return str(raised.value)


@pytest.mark.parametrize(
    "name",
    [
        *("modern.colpkg", "legacy.colpkg", "modern.apkg", "legacy.apkg", "oldest.apkg"),
        *("collection.anki21", "collection.anki21b", "BACKUP.ZIP"),
    ],
)
def test_each_kind_of_file_equals_the_plain_collection(exports, name):
    before = {path: path.stat().st_mtime_ns for path in exports.iterdir()}
    assert contents(exports / name) == contents(exports / "plain.anki2")
    if name not in ("modern.apkg", "legacy.apkg"):  # Anki leaves the config out of these
        with open_copy(exports / name) as col:
            assert load_settings(col, Settings()) == SETTINGS
    assert {path: path.stat().st_mtime_ns for path in exports.iterdir()} == before


@pytest.mark.parametrize("name", ["modern-shared.apkg", "legacy-shared.apkg"])
def test_a_deck_exported_without_scheduling_has_new_cards(exports, name):
    cards, log, *_ = contents(exports / name)
    assert (len(cards), log) == (3, [])


def test_a_v1_collection_is_read_with_todays_buttons(exports, tmp_path):
    v1 = edited(
        exports / "collection.anki21",
        tmp_path / "v1.anki2",
        "update col set conf = json_remove(conf, '$.schedVer', '$.sched2021', '$.creationOffset')",
        "update revlog set ease = 2 where type = 0 and ease = 3",
    )
    package = zipped(tmp_path / "v1.apkg", {"collection.anki2": v1.read_bytes()})
    assert contents(v1) == contents(package) == contents(exports / "plain.anki2")


def test_the_stub_is_named_and_never_read(exports, tmp_path):
    stub = exports / "collection.anki2"
    assert "one-card stub" in refusal(stub)
    entries = {"collection.anki2": stub.read_bytes()}
    assert "one-card stub" in refusal(zipped(tmp_path / "a.apkg", entries))
    assert "anki21b is missing" in refusal(zipped(tmp_path / "b.apkg", entries | {"meta": b"\b\3"}))


def test_a_real_one_card_collection_is_not_the_older_stub(col):
    note = col.get_card(add_new(col)).note()
    col.close()
    with open_copy(Path(col.path)) as copy:
        assert copy.card_count() == 1
    col.reopen()
    note.fields[0] = "This file requires a newer version of Anki."
    col.update_note(note)
    col.close(downgrade=True)
    assert "one-card stub" in refusal(Path(col.path))


def test_sound_files_of_other_kinds_are_not_called_damaged(exports, tmp_path):
    (text := tmp_path / "notes.anki2").write_text("front,back\n")
    (empty := tmp_path / "empty.anki2").touch()
    (other := tmp_path / "other.zst").write_bytes(zstd_of_repeats(1))
    foreign = edited(empty, tmp_path / "a.db", "create table cards (id)")
    (packed := tmp_path / "a.db.zst").write_bytes(zstandard.compress(foreign.read_bytes()))
    schema_11 = exports / "collection.anki21"
    newer = {"meta": b"\b\4", "collection.anki2": (exports / "collection.anki2").read_bytes()}
    bzip2 = {"collection.anki2": schema_11.read_bytes()}
    causes = {
        text: "not an Anki collection or package",
        empty: "empty file",
        other: "no sound collection",
        tmp_path: "is a folder",
        zipped(tmp_path / "a.apkg", {"meta": "x", "photo.jpg": "x"}): "not an Anki package",
        zipped(tmp_path / "b.apkg", newer): "newer Anki",
        zipped(tmp_path / "c.zip", bzip2, zipfile.ZIP_BZIP2): "unusual compression",
        foreign: "not an Anki collection",
        packed: "not an Anki collection",
        edited(schema_11, tmp_path / "b.db", "update col set ver = 99"): "newer Anki",
        edited(schema_11, tmp_path / "c.db", "update col set ver = 5"): "too old",
    }
    for path, cause in causes.items():
        assert cause in (message := refusal(path))
        assert "damaged" not in message.replace(str(tmp_path), "")


@pytest.mark.parametrize(
    "name", ["plain.anki2", "collection.anki21b", "modern-shared.apkg", "oldest.apkg"]
)
def test_a_file_that_is_cut_short_or_overwritten_is_damaged(exports, tmp_path, name):
    content = (exports / name).read_bytes()
    (path := tmp_path / name).write_bytes(content[: len(content) // 2])
    assert "is damaged" in refusal(path)
    start = 4096 * 3 if name == "plain.anki2" else 200
    path.write_bytes(content[:start] + b"\xff" * 300 + content[start + 300 :])
    assert "is damaged" in refusal(path)


def test_compressed_data_is_read_to_its_very_end(exports, tmp_path):
    plain = (exports / "plain.anki2").read_bytes()
    compress = zstandard.ZstdCompressor(write_checksum=True).compress
    two_frames = compress(plain[:5000]) + compress(plain[5000:])
    path = tmp_path / "collection.anki21b"
    path.write_bytes(two_frames)
    assert contents(path) == contents(exports / "plain.anki2")
    path.write_bytes(two_frames[:-1])
    assert "is incomplete" in refusal(path)
    path.write_bytes(two_frames[:-4] + b"oops")
    assert "cannot be expanded" in refusal(path)


def test_an_error_of_the_caller_is_not_blamed_on_the_file(exports):
    with pytest.raises(DBError), open_copy(exports / "plain.anki2") as col:
        col.db.scalar("select nonsense")


@needs_a_file_size_limit
@pytest.mark.parametrize("name", ["plain.anki2", "legacy.colpkg", "modern.colpkg"])
def test_a_disk_that_takes_no_more_is_not_blamed_on_the_file(exports, tmp_path, name):
    import resource

    done = subprocess.run(
        [COMMAND, "intervals", exports / name],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000)),
        env=os.environ | {"TMPDIR": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.stderr == (
        f"memaid: {name} could not be opened as a copy in {tmp_path}: File too large.\n"
    )
    assert not list(tmp_path.iterdir())


def zstd_of_repeats(blocks):
    """Each block is four bytes, and expands to 128 KiB."""
    more, last = ((128 * 1024 << 3 | 2 | end).to_bytes(3, "little") + b"x" for end in (0, 1))
    return ZSTD_HEADER + more * (blocks - 1) + last


def test_a_small_file_that_expands_hugely_is_refused(tmp_path):
    (bare := tmp_path / "huge.anki21b").write_bytes(zstd_of_repeats(16_000))
    package = zipped(tmp_path / "huge.colpkg", {"collection.anki21b": bare.read_bytes()})
    assert "limit of 2 GB" in refusal(bare)
    assert "limit of 2 GB" in refusal(package)


@pytest.mark.parametrize("name", ["modern.colpkg", "legacy.colpkg"])
def test_the_limit_is_on_the_collection_and_media_stays_packed(exports, monkeypatch, name):
    monkeypatch.setattr(unpacking, "LARGEST_COLLECTION", MEDIA_BYTES // 2)
    with open_copy(exports / name) as col:
        sizes = [path.stat().st_size for path in Path(col.path).parent.rglob("*")]
    assert sum(sizes) < MEDIA_BYTES
    monkeypatch.setattr(unpacking, "LARGEST_COLLECTION", 1000)
    assert "more than the limit" in refusal(exports / name)
