"""Runs a Windows program in Debian 13's Wine, which sees only the cache and this checkout."""

from __future__ import annotations

import os
import subprocess
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

CHECKOUT = Path(__file__).resolve().parent.parent.parent
# The user folder, and with it every test's temporary folder, is named so. Windows' Western
# code page has the first letter with an accent and lacks the others.
_USER = "Zoë Łukasz 山田"
_ZONES_WITH_DAYLIGHT_SAVING = (
    "America/Los_Angeles",
    "America/New_York",
    "Europe/Berlin",
    "Australia/Sydney",
)
_VARIABLES = {
    "HOME": "/cache/home",
    "WINEPREFIX": "/cache/prefix",
    "USER": _USER,
    "PATH": "/usr/bin",
    "LC_ALL": "C.UTF-8",
    "XDG_RUNTIME_DIR": "/tmp",
    "WINEDEBUG": "-all",
    # No fetching of Mono and Gecko, no debugger at a crash, and numpy needs Microsoft's C library.
    "WINEDLLOVERRIDES": "mscoree=;mshtml=;winedbg.exe=;ucrtbase=n,b",
    "WINEPATH": r"Z:\cache\python;Z:\cache\python\Library\bin",
}
# Windows Python would misread these, or be spared its own encoding by them. TMPDIR makes
# Debian's Wine abort.
_LEFT_OUT = ("TZ", "PYTHON", "DISPLAY", "WAYLAND_DISPLAY", "WINE", "TMP", "TEMP")
# Wine's server saves the registry as it stops.
_RUN_AND_STOP = 'wine "$@"; status=$?; wineserver --kill; wineserver --wait; exit $status'


def afternoon_zone() -> str:
    """Where it is now nearest to 16:00, so that no test meets the day's rollover at 04:00."""
    return min(
        _ZONES_WITH_DAYLIGHT_SAVING, key=lambda zone: abs(datetime.now(ZoneInfo(zone)).hour - 16)
    )


@dataclass(frozen=True)
class Sandbox:
    cache: Path
    zone: str

    def run(self, *command: str) -> None:
        """Raises `CalledProcessError`."""
        variables = {k: v for k, v in os.environ.items() if not k.startswith(_LEFT_OUT)}
        # Wine can hand a pipe to a Windows program, but not a file.
        with subprocess.Popen(
            ["bwrap", *self._mounts(), "sh", "-c", _RUN_AND_STOP, "sh", *command],
            env=variables | _VARIABLES,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="cp1252",
            errors="replace",
        ) as wine:
            assert wine.stdout
            for line in wine.stdout:
                print(line, end="", flush=True)
        if wine.returncode:
            raise subprocess.CalledProcessError(wine.returncode, command)

    def _mounts(self) -> list[str]:
        """The checkout has a fixed place, so that one cache serves any checkout."""
        options = ["--unshare-pid", "--die-with-parent", "--dev", "/dev", "--proc", "/proc"]
        options += ["--cap-drop", "ALL"]  # or root could write to a read-only file
        options += ["--tmpfs", "/tmp", "--bind", str(self.cache), "/cache"]
        options += ["--bind", str(CHECKOUT), "/memaid", "--chdir", "/memaid"]
        options += ["--symlink", f"/usr/share/zoneinfo/{self.zone}", "/etc/localtime"]
        for name in ("usr", "bin", "lib", "lib64", "etc/alternatives", "etc/fonts"):
            options += ["--ro-bind", str(self.cache / "debian" / name), f"/{name}"]
        for path in ("/etc/hosts", "/etc/resolv.conf", "/etc/ssl/certs"):  # for pip
            options += ["--ro-bind-try", path, path]
        return options
