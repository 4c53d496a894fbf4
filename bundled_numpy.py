"""Makes numpy importable inside official Anki, which has none."""

import hashlib
import importlib
import importlib.util
import shutil
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path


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
    """
    if importlib.util.find_spec("numpy") is None:
        major, minor = sys.version_info[:2]
        archive = addon_folder / archive_name(f"cp{major}{minor}", this_platform())
        if not archive.exists():
            raise ImportError(
                f"this build has no numpy for Python {major}.{minor} on {this_platform()}"
            )
        sys.path.append(str(_unpacked(archive, cache_folder)))
    importlib.import_module("numpy")


def _unpacked(archive: Path, cache_folder: Path) -> Path:
    with zipfile.ZipFile(archive) as bundle:
        checksums = repr([(entry.filename, entry.CRC) for entry in bundle.infolist()])
        folder = cache_folder / hashlib.sha256(checksums.encode()).hexdigest()[:12]
        if not folder.exists():
            # Older copies go, and whatever a kill left. Only a whole copy gets the final name.
            shutil.rmtree(cache_folder, ignore_errors=True)
            cache_folder.mkdir(parents=True, exist_ok=True)
            unfinished = Path(tempfile.mkdtemp(dir=cache_folder))
            bundle.extractall(unfinished)
            unfinished.rename(folder)
    return folder
