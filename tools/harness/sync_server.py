"""Anki's own sync server on 127.0.0.1, and collections that use it."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from anki.collection import Collection

USERS = ("one", "two")


@contextmanager
def running_server(folder: Path, environment: Mapping[str, str] | None = None) -> Iterator[str]:
    variables = {f"SYNC_USER{n}": f"{user}:secret" for n, user in enumerate(USERS, start=1)}
    # It picks its own port, for one picked here could be taken before it starts.
    variables |= {"SYNC_HOST": "127.0.0.1", "SYNC_PORT": "0", "SYNC_BASE": str(folder)}
    variables |= {"RUST_LOG": "anki=info", **(environment or {})}
    command = [sys.executable, "-m", "anki.syncserver"]
    folder.mkdir(parents=True, exist_ok=True)
    log = folder / "server.log"
    with (
        log.open("wb") as output,
        subprocess.Popen(command, env=os.environ | variables, stdout=output) as server,
    ):
        try:
            deadline = time.monotonic() + 60
            while not (address := re.search(rb"127\.0\.0\.1:\d+(?=\D)", log.read_bytes())):
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"Anki's sync server did not start: {log.read_bytes()!r}")
                time.sleep(0.05)
            yield f"http://{address[0].decode()}/"
        finally:
            server.kill()


class Device:
    def __init__(self, col: Collection | Path | str, url: str, user: str = USERS[0]) -> None:
        self.col = col if isinstance(col, Collection) else Collection(str(col))
        self.auth = self.col.sync_login(user, "secret", url)

    def full_sync(self, *, upload: bool) -> None:
        self.col.close_for_full_sync()
        self.col.full_upload_or_download(auth=self.auth, server_usn=None, upload=upload)
        self.col.reopen(after_full_sync=True)

    def sync(self) -> None:
        result = self.col.sync_collection(self.auth, sync_media=False)
        assert result.required == result.NO_CHANGES, "a full sync was forced"
