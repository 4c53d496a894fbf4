"""`memaid package`: builds the .ankiaddon, with numpy for the chosen platforms."""

from __future__ import annotations

import hashlib
import io
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..bundled_numpy import archive_name, this_platform
from ..scheduler.errors import InputError
from ..scheduler.files import write_atomically

ROOT = Path(__file__).resolve().parent.parent
ANKI_PYTHON = "cp313"
# Our name for a platform, and how the names of its wheels end.
PLATFORMS = {
    "windows-x86_64": ("win", "amd64"),
    "windows-arm64": ("win", "arm64"),
    "macos-x86_64": ("macosx", "x86_64"),
    "macos-arm64": ("macosx", "arm64"),
    "linux-x86_64": ("manylinux", "x86_64"),
    "linux-arm64": ("manylinux", "aarch64"),
}
_FILES = ("__init__.py", "bundled_numpy.py", "manifest.json", "config.json", "LICENSE")
_FOLDERS = ("collection", "gui", "learning", "phones", "report", "scheduler")
# Other add-ons share this numpy, so all that it can import stays. SciPy needs f2py, for one.
_UNUSED_FOLDERS = {"tests", "include", "_examples", "_pyinstaller", "__pycache__"}
_UNUSED_SUFFIXES = (".pyi", ".pxd", ".a", ".lib")


def package(output: Path, platforms: Sequence[str]) -> None:
    if platforms:
        targets = {(ANKI_PYTHON, p) for p in (PLATFORMS if "all" in platforms else platforms)}
    else:
        # An Anki installed with pip runs on this Python, which may differ from the official one's.
        here = f"cp{sys.version_info.major}{sys.version_info.minor}"
        pythons = {ANKI_PYTHON} | ({here} & {name.split("-")[2] for name in _pinned_wheels()})
        targets = {(python, this_platform()) for python in pythons}
    build(output, fetch_numpy(targets))


def fetch_numpy(targets: set[tuple[str, str]]) -> dict[str, bytes]:
    """An archive for each pair of Python and platform, by its name in the add-on."""
    ordered = sorted(targets)
    with ThreadPoolExecutor() as pool:  # pip and zlib both run outside Python's lock
        archives = pool.map(lambda target: _trimmed(_fetch_wheel(*target)), ordered)
        return {archive_name(*t): archive for t, archive in zip(ordered, archives, strict=True)}


def build(output: Path, numpy_archives: dict[str, bytes]) -> None:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as addon:
        for path in _shipped_files():
            _add(addon, path.relative_to(ROOT).as_posix(), path.read_bytes())
        for name, archive in numpy_archives.items():
            _add(addon, name, archive, zipfile.ZIP_STORED)
    write_atomically(output, buffer.getvalue())


def _shipped_files() -> Iterator[Path]:
    yield from (ROOT / name for name in _FILES)
    for folder in _FOLDERS:
        for path in sorted((ROOT / folder).rglob("*")):
            # AnkiWeb rejects an add-on that holds __pycache__.
            if path.is_file() and "__pycache__" not in path.parts and path.name[0] != ".":
                yield path


def _add(
    archive: zipfile.ZipFile, name: str, content: bytes, how: int = zipfile.ZIP_DEFLATED
) -> None:
    entry = zipfile.ZipInfo(name)  # has a fixed date, so that builds are repeatable
    entry.external_attr = 0o644 << 16
    archive.writestr(entry, content, how)


def _pinned_wheels() -> dict[str, str]:
    lines = Path(__file__).with_name("numpy-wheels.txt").read_text(encoding="utf-8").splitlines()
    return {name: digest for digest, name in (line.split() for line in lines[1:])}


def _fetch_wheel(python: str, platform: str) -> bytes:
    if platform not in PLATFORMS:
        raise InputError(f"Anki does not run on {platform}. Pick a platform with --platform.")
    system, machine = PLATFORMS[platform]
    name, digest = next(
        (name, digest)
        for name, digest in _pinned_wheels().items()
        if f"-{python}-{system}" in name and name.endswith(f"{machine}.whl")
    )
    _, version, _, _, tags = name.removesuffix(".whl").split("-")
    with tempfile.TemporaryDirectory() as folder:
        command = [
            *(sys.executable, "-m", "pip", "download", f"numpy=={version}", "--dest", folder),
            *("--quiet", "--no-deps", "--only-binary=:all:", "--implementation", "cp"),
            *("--python-version", python.removeprefix("cp"), "--platform", tags.split(".")[-1]),
        ]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        wheel = Path(folder, name)
        if not wheel.exists():
            reason = (done.stderr.strip().splitlines() or ["pip chose another file"])[-1]
            raise InputError(f"Could not fetch {name}: {reason}")
        content = wheel.read_bytes()
    if hashlib.sha256(content).hexdigest() != digest:
        raise InputError(f"{name} does not have its pinned SHA-256 hash, so it was not bundled.")
    return content


def _trimmed(wheel: bytes) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(wheel)) as source, zipfile.ZipFile(buffer, "w") as target:
        for name in source.namelist():
            unused = _UNUSED_FOLDERS & set(name.split("/")) or name.endswith(_UNUSED_SUFFIXES)
            if ".dist-info/" in name or not unused:  # dist-info holds the licences
                _add(target, name, source.read(name))
    return buffer.getvalue()
