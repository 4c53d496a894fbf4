"""`./dev wine [pytest arguments]`. MEMAID_WINE_CACHE says where its set-up is kept."""

import fcntl
import os
import subprocess
import sys
from pathlib import Path

from .sandbox import CHECKOUT, Sandbox, afternoon_zone
from .setting_up import PYTHON, set_up


def main() -> int:
    cache = Path(os.environ.get("MEMAID_WINE_CACHE") or CHECKOUT / ".venv" / "wine").resolve()
    cache.mkdir(parents=True, exist_ok=True)
    sandbox = Sandbox(cache, afternoon_zone())
    with (cache / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # two Wine servers must not share a prefix
        try:
            set_up(sandbox)
            print(f"Testing under Wine, in the time zone {sandbox.zone}", flush=True)
            options = ("--no-web-view", "-ra", "-o", r"cache_dir=C:\pytest-cache")
            sandbox.run(PYTHON, "-m", "pytest", *options, *sys.argv[1:])
        except subprocess.CalledProcessError as error:  # the program has said why
            return error.returncode
    return 0


if __name__ == "__main__":
    sys.exit(main())
