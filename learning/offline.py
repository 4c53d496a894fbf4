"""A collection file's samples and networks, for the command line and the Python interface."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from anki.collection import Collection

from ..collection.private_copy import open_copy
from ..collection.saved_settings import load_settings
from ..scheduler.networks.network import Network
from ..scheduler.networks.network_file import read_network
from ..scheduler.settings import Settings
from .log_follower import LogFollower
from .logged_samples import LoggedSamples
from .trainer import Trainer


@dataclass(frozen=True)
class OpenCollection:
    col: Collection  # a private copy
    follower: LogFollower
    given: Network | None

    @property
    def samples(self) -> LoggedSamples:
        return self.follower.samples

    def trainer(self) -> Trainer:
        """With the given network in place of the shipped one, as if it had been imported."""
        trainer = Trainer()
        if self.given:
            trainer.take_over(self.given, self.samples)
        return trainer


@contextmanager
def open_collection(path: Path, config: object, network: Path | None) -> Iterator[OpenCollection]:
    """`config` overrides the settings saved in it, and `network` decides the kind of network."""
    given = read_network(network) if network else None
    with open_copy(path) as col:
        settings = load_settings(col, Settings()).overridden(config)
        follower = LogFollower()
        follower.follow(col, replace(settings, network=given.kind) if given else settings)
        yield OpenCollection(col, follower, given)
