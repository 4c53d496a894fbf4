"""`memaid release`, on small stand-ins for numpy's wheels. test_packaging.py has the real one."""

import hashlib
import io
import json
import zipfile

import pytest

from memaid.cli import package
from memaid.cli.main import main
from memaid.cli.package import ROOT
from memaid.scheduler.errors import InputError

VERSION = json.loads((ROOT / "manifest.json").read_bytes())["human_version"]
PLATFORMS = [f"{s}-{m}" for s in ("linux", "macos", "windows") for m in ("arm64", "x86_64")]


def small_wheel(python, platform):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as wheel:
        wheel.writestr("numpy/__init__.py", f"{python} {platform}")
        wheel.writestr("numpy/__pycache__/version.pyc", "")
    return buffer.getvalue()


def contents(archive):
    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release") / "not" / "there yet"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(package, "_fetch_wheel", small_wheel)
        assert main(["release", "--output", str(folder)]) == 0
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("platform", ["all", *PLATFORMS])
def test_a_file_holds_the_add_on_and_numpy_for_its_platforms_alone(released, addon, platform):
    files = contents(released[f"memaid-{VERSION}-{platform}.ankiaddon"])
    for each in PLATFORMS if platform == "all" else [platform]:
        numpy = contents(files.pop(f"vendor/numpy-cp313-{each}.zip"))
        assert numpy == {"numpy/__init__.py": f"cp313 {each}".encode()}
    assert files == contents(addon.read_bytes())


def test_the_file_for_ankiweb_meets_its_rules(released):
    files = contents(released[f"memaid-{VERSION}-all.ankiaddon"])
    assert "__init__.py" in files, "the add-on's own folder must not be in the zip"
    assert not [name for name in files if "__pycache__" in name]
    # Anki writes these for each user; shipped ones would pass on the builder's own.
    assert not [name for name in files if name.startswith(("meta.json", "user_files"))]
    manifest = json.loads(files["manifest.json"])
    assert manifest["package"] and manifest["name"]


def test_the_checksums_cover_every_file_as_sha256sum_prints_them(released):
    addons = [f"memaid-{VERSION}-{platform}.ankiaddon" for platform in ("all", *PLATFORMS)]
    assert sorted(released) == ["SHA256SUMS", *addons]
    assert sorted(released["SHA256SUMS"].decode().splitlines(keepends=True)) == sorted(
        f"{hashlib.sha256(released[name]).hexdigest()}  {name}\n" for name in addons
    )


def test_a_wheel_that_cannot_be_fetched_leaves_no_part_of_a_release(monkeypatch, tmp_path, capsys):
    def fetch(python, platform):
        if platform == "windows-x86_64":
            raise InputError("Could not fetch it.")
        return small_wheel(python, platform)

    monkeypatch.setattr(package, "_fetch_wheel", fetch)
    assert main(["release", "--output", str(tmp_path)]) == 1
    assert capsys.readouterr().err == "memaid: Could not fetch it.\n"
    assert not list(tmp_path.iterdir())


def test_a_file_in_place_of_the_folder_is_refused(tmp_path, capsys):
    (file := tmp_path / "memaid.ankiaddon").write_text("kept")
    assert main(["release", "--output", str(file)]) == 1
    assert "name a folder" in capsys.readouterr().err
    assert file.read_text() == "kept"
