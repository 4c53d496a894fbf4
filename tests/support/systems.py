"""What differs between Linux, macOS and Windows."""

import ctypes
import os
import shutil
import sys
import sysconfig
import time
from contextlib import contextmanager

import pytest

WINDOWS = sys.platform == "win32"
COMMAND = shutil.which("memaid", path=sysconfig.get_path("scripts"))
KILLED = 1 if WINDOWS else -9  # the exit status after Popen.kill

needs_a_file_size_limit = pytest.mark.skipif(
    WINDOWS, reason="Windows has no limit on file size to stand in for a full disk"
)


@contextmanager
def file_size_limit(size):
    """Binds this process, and those that it starts meanwhile."""
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@contextmanager
def bound_by_permissions():
    """Which root is not."""
    if WINDOWS or os.geteuid():
        yield
        return
    os.seteuid(65534)
    try:
        yield
    finally:
        os.seteuid(0)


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
