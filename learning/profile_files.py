"""One profile's folder in `user_files`. No fault in it may stop study."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ..scheduler.errors import InputError
from ..scheduler.history.log import EMPTY_LOG, LOWEST_ID, Log
from ..scheduler.history.log_copy import LogCopy
from ..scheduler.history.trends import Trends
from ..scheduler.networks.network import Network
from ..scheduler.networks.network_file import NewerFileError, read_network, write_network
from ..scheduler.settings import NETWORKS, Settings
from . import trends_file
from .store import DamagedStoreError, IntervalRecord, SampleStore

Notify = Callable[[str, str], None]
"""Takes a topic and a message. The person hears of each topic once."""


class ProfileFiles:
    def __init__(self, folder: Path, notify: Notify) -> None:
        self.folder = folder
        self._notify = notify
        self._store = SampleStore(folder / "samples.sqlite")
        self._unsaved_from: int | None = LOWEST_ID  # the first log row that the store may lack
        self._unsaved: list[IntervalRecord] = []
        self._from_newer_release: set[Path] = set()

    def load_log(self) -> Log:
        if self._store.path.exists():
            with self._surviving_faults(self._store.path):
                log = self._store.load()
                self._unsaved_from = None
                return log
        return EMPTY_LOG

    def load_records(self) -> dict[int, IntervalRecord]:
        stored = []
        if self._store.path.exists():
            with self._surviving_faults(self._store.path):
                stored = self._store.records()
        return {record.review_id: record for record in stored + self._unsaved}

    def add_records(self, records: Sequence[IntervalRecord]) -> None:
        """They are written with the next samples."""
        self._unsaved += records

    def save_samples(self, log: LogCopy, changed_from: int | None) -> None:
        """What cannot be written now is written with the next call."""
        changes = [row for row in (self._unsaved_from, changed_from) if row is not None]
        self._unsaved_from = min(changes, default=None)
        if not (changes or self._unsaved):
            return
        with self._surviving_faults(self._store.path):
            self._make_folder()
            if not self._store.path.exists():
                self._unsaved_from = LOWEST_ID
            self._store.save(log, self._unsaved_from, self._unsaved)
            self._unsaved_from = None
            self._unsaved = []

    def load_trends(self) -> Trends:
        return trends_file.read_trends(self.folder / trends_file.NAME)

    def save_trends(self, trends: Trends) -> None:
        with self._surviving_faults(path := self.folder / trends_file.NAME):
            self._make_folder()
            trends_file.write_trends(path, trends)

    def load_networks(self) -> list[Network]:
        return [n for kind in NETWORKS if (n := self._read(self._network_path(kind), kind))]

    def load_starts(self) -> list[Network]:
        """The imported networks, which training starts from and is pulled toward."""
        return [n for kind in NETWORKS if (n := self._read(self._start_path(kind), kind))]

    def save_network(self, network: Network, settings: Settings) -> None:
        if (path := self._network_path(network.kind)) not in self._from_newer_release:
            with self._surviving_faults(path):
                self._make_folder()
                write_network(path, network, settings)

    def replace_network(self, old: Network, start: Network | None, settings: Settings) -> Path:
        """Start again from `start`, or from the pre-trained one. Returns where `old` is kept.

        Raises `OSError` before anything is lost.
        """
        self._make_folder()
        kept = _unused_name(self._network_path(old.kind), "replaced")
        write_network(kept, old, settings)
        if start is None:
            self._start_path(old.kind).unlink(missing_ok=True)
        else:
            write_network(self._start_path(old.kind), start, settings)
        self._network_path(old.kind).unlink(missing_ok=True)
        return kept

    def _make_folder(self) -> None:
        """But never the add-on's own, which is missing only if the person deleted it."""
        for folder in (self.folder.parent, self.folder):
            folder.mkdir(exist_ok=True)

    def _network_path(self, kind: str) -> Path:
        return self.folder / f"{kind}.json"

    def _start_path(self, kind: str) -> Path:
        return self.folder / f"{kind}-imported.json"

    def _read(self, path: Path, kind: str) -> Network | None:
        if path.exists():
            with self._surviving_faults(path):
                if (network := read_network(path)).kind != kind:
                    raise InputError(f"{path.name} holds the wrong network.")
                return network
        return None

    @contextmanager
    def _surviving_faults(self, path: Path) -> Iterator[None]:
        try:
            yield
        except NewerFileError:
            self._from_newer_release.add(path)
            self._notify(
                "newer",
                f"A newer MemAid wrote {path.name}, so this one leaves it alone and learns "
                "from your review log at each start. Update the add-on.",
            )
        except (InputError, DamagedStoreError):
            with suppress(OSError):  # in a read-only folder it stays where it is
                path.rename(_unused_name(path, "damaged"))
            self._notify(
                "damaged",
                f"MemAid found a damaged file, {path.name}, and set it aside in {self.folder}. "
                "It is learning again from your review log. Your collection is unharmed.",
            )
        except OSError as error:
            self._notify(
                "disk",
                f"MemAid cannot use {self.folder} ({error.strerror or error}). You can keep "
                "studying, but until this is fixed it must learn again at each start.",
            )


def _unused_name(path: Path, label: str) -> Path:
    stem = f"{path.stem}-{label}-{time.strftime('%Y-%m-%d')}"
    number = 1
    while (candidate := path.with_stem(f"{stem}-{number}")).exists():
        number += 1
    return candidate
