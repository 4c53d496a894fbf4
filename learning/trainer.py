"""Keeps a person's networks trained on their samples."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import replace

from ..scheduler.errors import Progress, no_progress
from ..scheduler.history.answers import History
from ..scheduler.history.days import day_of, now_ms
from ..scheduler.history.trends import Trends
from ..scheduler.model import POLICIES, Model
from ..scheduler.networks.calibrated.network import Calibrated
from ..scheduler.networks.network import Network, TrainingRecord
from ..scheduler.networks.network_file import shipped
from ..scheduler.settings import NETWORKS
from .samples import Samples

_UNDO_STEPS = 30  # as many as Anki keeps

ProgressFor = Callable[[bool], Progress]
"""Told whether a run of training starts from the beginning."""


class Trainer:
    """`starts` stand in for shipped networks, and `learned` are those of an earlier run.
    `on_change` is told of each new network."""

    def __init__(
        self,
        starts: Iterable[Network] = (),
        learned: Iterable[Network] = (),
        on_change: Callable[[Network], object] | None = None,
    ) -> None:
        self._starts = {kind: shipped(kind) for kind in NETWORKS} | {n.kind: n for n in starts}
        untrained = {k: replace(n, record=TrainingRecord()) for k, n in self._starts.items()}
        self.networks = untrained | {network.kind: network for network in learned}
        self._on_change = on_change
        self._earlier: dict[str, deque[Network]] = {k: deque(maxlen=_UNDO_STEPS) for k in NETWORKS}

    def model(self, samples: Samples, day: int | None = None) -> Model:
        """For that day, or else for today."""
        trends = samples.trends_on(day or day_of(now_ms(), samples.rollover_hour))
        return Model(dict(self.networks), trends, samples.settings, samples.rollover_hour)

    def train(self, samples: Samples, progress_for: ProgressFor = lambda _: no_progress) -> None:
        """Whatever is due, of the networks that give the intervals and the chances of recall."""
        for kind in dict.fromkeys([samples.settings.network, Calibrated.kind]):
            network = self.networks[kind]
            fingerprint = network.fingerprint(samples.settings, samples.disowned)
            if network.needs_training(samples.count, fingerprint):
                progress = progress_for(not network.goes_on_from(self._starts[kind], fingerprint))
                trained = self.trained(kind, samples, progress)
                self._earlier[kind].append(network)
                self._adopt(trained)
            elif POLICIES[kind](network, samples.settings, Trends()).has_outdated_level:
                # The rule has been retuned, and training could be thousands of answers away.
                policy = POLICIES[kind](network, samples.settings, _latest_trends(network, samples))
                self._adopt(policy.levelled(_part_for_update(network, samples), gradually=False))

    def trained(self, kind: str, samples: Samples, progress: Progress = no_progress) -> Network:
        """After one run of training. It is not kept."""
        progress(0.0)
        network = self.networks[kind]
        settings = samples.settings
        start = self._starts[kind]
        goes_on = network.goes_on_from(start, network.fingerprint(settings, samples.disowned))
        is_update = goes_on and not network.is_mostly_new(samples.count)
        history = _part_for_update(network, samples) if is_update else samples.history()
        trends = _latest_trends(network, samples)
        network = network.trained(history, settings, start=start, trends=trends, progress=progress)
        return POLICIES[kind](network, settings, trends).levelled(history, gradually=is_update)

    def reset(self, kind: str) -> None:
        self._starts[kind] = shipped(kind)
        self._earlier[kind].clear()
        self._adopt(replace(shipped(kind), record=TrainingRecord()))

    def take_over(self, network: Network, samples: Samples) -> None:
        """An imported network keeps its weights until new answers call for an update."""
        self._starts[network.kind] = network
        self._earlier[network.kind].clear()
        fingerprint = network.fingerprint(samples.settings, samples.disowned)
        record = TrainingRecord(samples.latest_id, samples.count, fingerprint, network.checksum)
        self._adopt(replace(network, record=record))

    def unlearn(self, answer_id: int) -> None:
        """A network that has learned from an answer since undone goes back to before that, or
        else must learn afresh."""
        for kind, network in list(self.networks.items()):
            if answer_id <= network.record.until:
                earlier = self._earlier[kind]
                while earlier and answer_id <= earlier[-1].record.until:
                    earlier.pop()
                self._adopt(earlier.pop() if earlier else replace(network, record=TrainingRecord()))

    def _adopt(self, network: Network) -> None:
        self.networks[network.kind] = network
        if self._on_change:
            self._on_change(network)


def _part_for_update(network: Network, samples: Samples) -> History:
    return samples.part_for_update(latest=network.latest_per_update, drawn=network.drawn_per_update)


def _latest_trends(network: Network, samples: Samples) -> Trends:
    """With the latest day's answers in them."""
    tomorrow = day_of(samples.latest_id, samples.rollover_hour) + 1
    return samples.trends_on(tomorrow) if network.reads_trends else Trends()
