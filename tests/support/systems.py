"""What differs between Linux, macOS and Windows."""

import ctypes
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import time
from contextlib import contextmanager

import pytest

from harness.clock import FAKETIME

WINDOWS = sys.platform == "win32"
COMMAND = shutil.which("memaid", path=sysconfig.get_path("scripts"))
KILLED = 1 if WINDOWS else -9  # the exit status after Popen.kill
# Windows' Western code page has the first letter with an accent, and lacks the others.
AWKWARD_NAME = "Zoë Łukasz 山田 #1 100%"
_CALL = """
import importlib, json, sys
module, function, arguments = json.loads(sys.argv[1])
print("\\n" + json.dumps(getattr(importlib.import_module(module), function)(*arguments)))
"""

needs_a_file_size_limit = pytest.mark.skipif(
    WINDOWS, reason="Windows has no limit on file size to stand in for a full disk"
)
# Continuous integration must not lose these tests unnoticed.
needs_node = pytest.mark.skipif(
    not (shutil.which("node") or os.environ.get("CI")), reason="runs the phone's script in Node"
)
needs_libfaketime = pytest.mark.skipif(
    sys.platform != "linux" or not (FAKETIME or os.environ.get("CI")),
    reason="moves the clock with libfaketime, on Linux",
)


def in_a_new_python(function, *arguments, **variables):
    """With these environment variables. Arguments and result travel as JSON."""
    call = json.dumps([function.__module__, function.__name__, arguments], default=str)
    printed = subprocess.check_output(
        [sys.executable, "-P", "-c", _CALL, call],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)} | variables,
    )
    return json.loads(printed.splitlines()[-1])


@contextmanager
def python_in_new_york():
    """For Python alone: Anki's library follows TZ late, and on Windows not at all."""
    reread = ctypes.cdll.ucrtbase._tzset if WINDOWS else time.tzset
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TZ", "EST5EDT")
            reread()
            yield
    finally:
        reread()
