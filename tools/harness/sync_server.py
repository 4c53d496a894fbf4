"""Anki's own sync server on 127.0.0.1, and collections that use it."""

import os
import socket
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
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    variables = {f"SYNC_USER{n}": f"{user}:secret" for n, user in enumerate(USERS, start=1)}
    variables |= {"SYNC_HOST": "127.0.0.1", "SYNC_PORT": str(port), "SYNC_BASE": str(folder)}
    variables |= environment or {}
    command = [sys.executable, "-m", "anki.syncserver"]
    with subprocess.Popen(command, env=os.environ | variables, stdout=subprocess.DEVNULL) as server:
        try:
            for _ in range(600):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}/"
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
