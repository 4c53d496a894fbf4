"""Runs a function inside the real Anki interface, offscreen, with an add-on installed.

The function gets a `Driver`, and what it returns comes back through JSON. Update checks and
automatic sync are off. This file needs no numpy, so it can start an Anki that has none.
"""

from __future__ import annotations

import faulthandler
import importlib
import json
import os
import re
import select
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from memaid.cli import offline_anki

from harness.anki_driver import Driver

PROFILE = "test"
ADDON = "memaid_anki"
_TOOLS = Path(__file__).parent.parent
_IMPORTED_FROM = (_TOOLS, _TOOLS.with_name("tests") / "support")


@dataclass
class RealAnki:
    base: Path
    python: Sequence[str] = (sys.executable,)
    variables: Mapping[str, str] = field(default_factory=dict)
    timeout: float = 150

    @classmethod
    def installed(cls, base: Path, addon: Path) -> RealAnki:
        offline_anki.create_profile(base, PROFILE)
        offline_anki.install(base, addon)
        return cls(base)

    @property
    def collection(self) -> Path:
        return self.base / PROFILE / "collection.anki2"

    @property
    def addon_folder(self) -> Path:
        return self.base / "addons21" / ADDON

    def run(self, scenario: Callable[..., Any], *arguments: Any, profile: str = PROFILE) -> Any:
        with tempfile.TemporaryDirectory(prefix="anki-", ignore_cleanup_errors=True) as scratch:
            variables = offline_anki.environment(Path(scratch)) | dict(self.variables)
            variables |= dict.fromkeys(
                ("XDG_RUNTIME_DIR", "XDG_DATA_HOME", "XDG_CACHE_HOME"), scratch
            )
            variables["QT_QPA_PLATFORM"] = "offscreen"
            flags = variables.get("QTWEBENGINE_CHROMIUM_FLAGS", "")
            variables["QTWEBENGINE_CHROMIUM_FLAGS"] = (
                f"{flags} --disable-gpu --disable-background-networking"
            )
            variables["PYTHONPATH"] = os.pathsep.join(
                [*filter(None, [os.environ.get("PYTHONPATH")]), *map(str, _IMPORTED_FROM)]
            )
            result = Path(scratch, "result.json")
            job = {
                "file": scenario.__code__.co_filename,
                "function": scenario.__name__,
                "arguments": arguments,
                "base": self.base,
                "profile": profile,
                "result": result,
                "timeout": self.timeout,
            }
            command = [*self.python, "-P", "-m", "harness.real_anki", json.dumps(job, default=str)]
            for _attempt in range(3):
                done = subprocess.run(
                    command, env=variables, capture_output=True, encoding="utf-8", errors="replace"
                )
                # libfaketime now and then crashes Anki as it starts, before anything is tested.
                crashed = "FAKETIME" in variables and done.returncode == -signal.SIGSEGV
                if not crashed or result.with_suffix(".begun").exists():
                    break
            if done.returncode or not result.exists():
                printed = re.sub(r"Qt warning.*\n", "", done.stdout)
                raise RuntimeError(
                    f"Anki exited with {done.returncode}:\n{printed[-3000:]}{done.stderr[-6000:]}"
                )
            return json.loads(result.read_text(encoding="utf-8"))


def _play(job: dict[str, Any]) -> None:
    faulthandler.enable(file=sys.__stderr__ or 2)
    faulthandler.dump_traceback_later(job["timeout"], exit=True, file=sys.__stderr__ or 2)
    if "FAKETIME" in os.environ:  # libfaketime breaks the system call behind Python's own sleep
        vars(time)["sleep"] = lambda seconds: select.select([], [], [], seconds)
    aqt: Any = importlib.import_module("aqt")  # first, for Anki's modules import each other
    sys.path.insert(0, str(Path(job["file"]).parent))
    scenario = getattr(importlib.import_module(Path(job["file"]).stem), job["function"])

    def fail(*exception: Any) -> None:
        print("".join(traceback.format_exception(*exception)), file=sys.__stderr__, flush=True)
        os._exit(1)  # closing could wait for ever on a dialog

    offline_anki.switch_off_update_checks()
    # Anki shows anything on standard error in a modal dialog, which nobody is here to close.
    handler = importlib.import_module("aqt.errors").ErrorHandler
    handler.write = lambda _self, text: print(text, end="", file=sys.__stderr__)
    # So it does with the alert that its own pages raise when left while they load.
    page = importlib.import_module("aqt.webview").AnkiWebPage
    page.javaScriptAlert = lambda _self, _url, text: print("alert:", text)
    app = aqt._run(["anki", "--base", job["base"], "--profile", job["profile"]], exec=False)
    sys.excepthook = fail

    def play() -> None:
        try:
            Path(job["result"]).with_suffix(".begun").touch()
            anki = Driver(aqt.mw, ADDON)
            anki.wait_for_start()
            outcome = scenario(anki, *job["arguments"])
            Path(job["result"]).write_text(json.dumps(outcome), encoding="utf-8")
        except BaseException:
            fail(*sys.exc_info())
        aqt.QTimer.singleShot(0, aqt.mw.close)

    aqt.gui_hooks.main_window_did_init.append(lambda: aqt.QTimer.singleShot(0, play))
    app.exec()


if __name__ == "__main__":
    _play(json.loads(sys.argv[1]))
