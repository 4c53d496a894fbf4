"""`memaid demo`: Anki on a throwaway profile, with the add-on and made-up cards."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from ..scheduler.errors import InputError
from . import offline_anki
from .demo_collection import create_demo_collection
from .package import build

_PROFILE = "MemAid demo"


def demo() -> None:
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, screens)):
        raise InputError("The demo opens a window, and this machine has no display.")
    # Anki gets a process of its own, so that the folder goes even if it crashes.
    with tempfile.TemporaryDirectory(prefix="memaid-", ignore_cleanup_errors=True) as folder:
        command = [sys.executable, "-m", __name__, folder]
        done = subprocess.run(command, env=offline_anki.environment(Path(folder)), check=False)
    if done.returncode:
        raise InputError(f"Anki stopped with status {done.returncode}.")


def _open_anki(folder: Path) -> None:
    import aqt

    base = folder / "base"
    addon = folder / "memaid.ankiaddon"
    create_demo_collection(offline_anki.create_profile(base, _PROFILE))
    build(addon, {})  # this Python has numpy
    offline_anki.install(base, addon)
    offline_anki.switch_off_update_checks()
    print("Opening Anki. Study a deck, and see Tools → MemAid. Nothing here is kept.", flush=True)
    sys.argv = ["anki", "--base", str(base), "--profile", _PROFILE]
    aqt.run()


if __name__ == "__main__":
    _open_anki(Path(sys.argv[1]))
