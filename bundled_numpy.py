"""Makes numpy importable inside official Anki, which has none."""

import hashlib
import importlib
import importlib.util
import shutil
import sqlite3
import sys
import sysconfig
import zipfile
import zlib
from contextlib import closing, suppress
from pathlib import Path

_LOCK_WAIT_SECONDS = 120


class NoBundledNumpyError(ImportError):
    """This build of the add-on is for another Python or platform."""


class OtherPlatformError(NoBundledNumpyError):
    """This build suits this Python, so the same release has a file that works."""


def this_platform() -> str:
    """The platform of this Python, which under emulation is not the machine's."""
    system = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
    machine = sysconfig.get_platform().rsplit("-", 1)[-1]
    if machine == "universal2":
        import platform

        machine = platform.machine()
    return f"{system}-{ {'amd64': 'x86_64', 'aarch64': 'arm64'}.get(machine, machine) }"


def archive_name(python: str, platform: str) -> str:
    return f"vendor/numpy-{python}-{platform}.zip"


def load_numpy(addon_folder: Path, cache_folder: Path) -> None:
    """Import the numpy that is already there, or else the bundled one. Any thread may call.

    Windows locks loaded libraries, and Anki cannot update an add-on whose files are locked.
    So the bundled numpy runs from a copy in `cache_folder`, outside the add-ons' folder.
    Raises `ImportError` with one line that names the cause.
    """
    if present := importlib.util.find_spec("numpy"):
        _import_numpy(f"the numpy that is not MemAid's, {present.origin},")
        return
    major, minor = sys.version_info[:2]
    archive = addon_folder / archive_name(f"cp{major}{minor}", this_platform())
    if not archive.exists():
        if any(addon_folder.glob(archive_name(f"cp{major}{minor}", "*"))):
            raise OtherPlatformError("the file that you installed is for another kind of computer")
        raise NoBundledNumpyError(
            f"this build has no numpy for Python {major}.{minor} on {this_platform()}"
        )
    try:
        folder = _unpacked(archive, cache_folder)
    except (zipfile.BadZipFile, zlib.error) as error:
        raise ImportError(f"the add-on's {archive.name} is damaged; install it again") from error
    except (OSError, sqlite3.Error) as error:
        raise ImportError(f"numpy could not be unpacked to {cache_folder}: {error}") from error
    sys.path.append(str(folder))
    try:
        _import_numpy(f"the numpy in {folder}")
    except ImportError:
        # A power cut can spoil a file and keep its size. The next start unpacks a new copy.
        shutil.rmtree(folder, ignore_errors=True)
        raise


def _import_numpy(which: str) -> None:
    try:
        importlib.import_module("numpy")
    except Exception as error:
        cause = error.__cause__ or error  # numpy wraps the cause in a page of advice
        raise ImportError(f"{which} did not load: {' '.join(str(cause).split())}") from error


def _unpacked(archive: Path, cache_folder: Path) -> Path:
    """Unpacks in place, since a virus scanner can block the renaming of new libraries.

    The sizes of the files tell whether a copy is whole, whatever stopped or deleted part of it.
    """
    with zipfile.ZipFile(archive) as bundle:
        checksums = repr([(entry.filename, entry.CRC) for entry in bundle.infolist()])
        folder = cache_folder / hashlib.sha256(checksums.encode()).hexdigest()[:12]
        if not _lacking(bundle, folder):
            return folder
        cache_folder.mkdir(parents=True, exist_ok=True)
        # A lock that works on every system and ends with its process, to keep out a second Anki.
        with closing(sqlite3.connect(cache_folder / "lock", timeout=_LOCK_WAIT_SECONDS)) as lock:
            lock.execute("begin exclusive")
            for older in cache_folder.iterdir():
                if older != folder and older.is_dir():
                    shutil.rmtree(older, ignore_errors=True)
            bundle.extractall(folder, _lacking(bundle, folder))
    return folder


def _lacking(bundle: zipfile.ZipFile, folder: Path) -> list[zipfile.ZipInfo]:
    def is_whole(entry: zipfile.ZipInfo) -> bool:
        with suppress(OSError):
            return (folder / entry.filename).stat().st_size == entry.file_size
        return False

    return [entry for entry in bundle.infolist() if not entry.is_dir() and not is_whole(entry)]
