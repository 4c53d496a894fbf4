import json
import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from cards import add_review, answer_without_memaid, set_options
from planning import DEFAULTS

from memaid.api import InputError, Scheduler
from memaid.cli.main import main
from memaid.cli.package import ROOT
from memaid.collection.fsrs_optimiser import insert_rows
from memaid.collection.saved_settings import save_settings
from memaid.scheduler.history.days import DAY_MS, now_ms
from memaid.scheduler.networks.network_file import read_network
from memaid.scheduler.settings import NETWORKS

NOW = now_ms()
both_networks = pytest.mark.parametrize(
    "config", [{"network": kind} for kind in NETWORKS], ids=NETWORKS
)


def command(capsys, *words):
    assert main([str(word) for word in words]) == 0
    return np.loadtxt(capsys.readouterr().out.splitlines()[1:], delimiter=",", ndmin=2)


def study(scheduler, *, days, cards_a_day=4, learn=True):
    """Returns the log that Anki would have, and the chances of recall before each review."""
    random, due, log, chances = np.random.default_rng(0), {}, [], {}
    for day in range(days):
        at = NOW - (days - day) * DAY_MS
        cards = [card for card, when in due.items() if when <= day]
        cards += range(len(due) + 1, len(due) + 1 + cards_a_day)
        kinds, buttons = (
            [int(c in due) for c in cards],
            random.choice([1, 2, 3, 3, 3, 4], len(cards)),
        )
        chances |= zip(range(at, at + sum(kinds)), scheduler.recall(cards, at), strict=False)
        while cards:
            given = scheduler.intervals(cards, at)[np.arange(len(cards)), buttons - 1] * (
                buttons > 1
            )
            seconds = random.integers(2, 20, len(cards))
            scheduler.answer(cards, at, buttons, given, seconds=seconds)
            for k, card in enumerate(cards):
                due[card] = day + given[k]
                log.append(
                    [at + k, card, buttons[k], given[k] or -600, 1000 * seconds[k], kinds[k]]
                )
            cards, kinds = (
                [c for c in cards if due[c] == day],
                [2 * k for k in np.array(kinds)[given == 0]],
            )
            at, buttons = at + 600_000, np.full(len(cards), 3)
        if learn:
            scheduler.learn()
    return np.array(log), chances


@both_networks
def test_it_agrees_with_the_command_line_on_the_same_answers(col, config, tmp_path, capsys):
    log, _ = study(scheduler := Scheduler(config), days=40)
    scheduler.export(network := tmp_path / "network.json")
    assert read_network(network).record.answers > 300
    cards = np.unique(log[:, 1])
    insert_rows(col, "revlog values (?,?,0,?,?,0,2500,?,?)", log)
    insert_rows(col, "cards values (?,1,1,0,0,0,2,2,0,1,2500,1,0,0,0,0,0,'{}')", cards[:, None])
    col.close()
    table = command(capsys, "intervals", col.path, "--network", network)
    assert np.array_equal(table[:, 1:], scheduler.intervals(cards, NOW))


def test_its_chances_of_recall_are_those_of_predict(col, capsys):
    log, chances = study(Scheduler(), days=20, learn=False)
    insert_rows(col, "revlog values (?,?,0,?,?,0,2500,?,?)", log)
    col.close()
    assert dict(command(capsys, "predict", col.path).tolist()) == pytest.approx(chances, abs=1e-5)


@both_networks
def test_it_starts_from_a_collection_with_its_options(demo_col, config, tmp_path, capsys):
    set_options(demo_col, "Binary", rev={"maxIvl": 30})
    add_review(demo_col, past=None, interval=100, elapsed=60)
    answer_without_memaid(demo_col, add_review(demo_col), 1)
    save_settings(demo_col, DEFAULTS.overridden(config | {"desired_retention": 0.85}), DEFAULTS)
    demo_col.close()
    scheduler, table = (
        Scheduler.from_collection(demo_col.path),
        command(capsys, "intervals", demo_col.path),
    )
    assert np.array_equal(table[:, 1:], scheduler.intervals(table[:, 0], now_ms()))
    scheduler.learn()
    scheduler.export(exported := tmp_path / "exported.json")
    main(["train", demo_col.path, "--output", str(trained := tmp_path / "trained.json")])
    assert exported.read_text("utf-8") == trained.read_text("utf-8")


def test_at_a_high_retention_its_own_intervals_grow_and_others_shrink():
    scheduler, at, given = Scheduler({"desired_retention": 0.99}), NOW, []
    for _ in range(12):
        given.append(scheduler.intervals([1], at)[0, 2])
        scheduler.answer([1], at, 3, given[-1])
        at += int(given[-1]) * DAY_MS
    assert given == sorted(set(given))
    scheduler.answer([1], at, 3, 500)
    assert scheduler.intervals([1], at + 500 * DAY_MS)[0, 2] < 500


def test_a_given_network_is_used_as_it_is(tmp_path):
    study(first := Scheduler({"network": "classic"}), days=5)
    first.export(path := tmp_path / "network.json")
    (second := Scheduler(network=str(path))).learn()
    assert np.array_equal(first.intervals([999], NOW), second.intervals([999], NOW))
    second.export(again := tmp_path / "again.json")
    assert (
        json.loads(again.read_text("utf-8"))["weights"]
        == json.loads(path.read_text("utf-8"))["weights"]
    )


def test_a_classic_network_is_not_lost_to_its_first_few_answers(tmp_path):
    study(first := Scheduler({"network": "classic", "grade_factors": [3] * 6}), days=30)
    first.export(path := tmp_path / "network.json")
    study(second := Scheduler(network=path), days=3, cards_a_day=1)
    own, kept, shipped = (
        s.intervals([999], NOW)[0, 3] for s in (first, second, Scheduler({"network": "classic"}))
    )
    assert abs(kept - own) < abs(kept - shipped)


def test_a_pickled_scheduler_goes_on_where_it_was():
    study(scheduler := Scheduler(), days=5)
    cards = {1, 2, 2**63 - 1}
    assert np.array_equal(
        pickle.loads(pickle.dumps(scheduler)).recall(cards, NOW), scheduler.recall(cards, NOW)
    )


def test_answers_may_come_card_by_card():
    log, _ = study(by_day := Scheduler(), days=8, learn=False)
    by_card = Scheduler()
    for at, card, button, days, milliseconds, _ in log[log[:, 1].argsort(kind="stable")]:
        by_card.answer([card], at, button, max(days, 0), milliseconds / 1000)
    cards = np.unique(log[:, 1])
    assert by_card.recall(cards, NOW) == pytest.approx(by_day.recall(cards, NOW), abs=1e-5)


@both_networks
def test_a_days_calls_read_no_more_of_a_long_history(config):
    scheduler, cards = Scheduler(config), np.arange(32_000)
    for ago in range(10, 0, -1):
        scheduler.answer(cards, NOW - ago * DAY_MS, 3, 1)
    scheduler.learn()
    scheduler.recall(cards[:1100], NOW)
    scheduler.intervals(cards[:1100], NOW)
    tracemalloc.start()
    for at in (NOW, NOW + DAY_MS):  # enough answers for an update
        scheduler.answer(cards[:1100], at, 3, scheduler.intervals(cards[:1100], at)[:, 2])
        scheduler.learn()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 36_000_000  # one copy of the history is 48 MB


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda s: s.intervals(7, NOW), "sequence of ids"),
        (lambda s: s.intervals(["a"], NOW), "cards must hold only finite numbers"),
        (lambda s: s.intervals([1.5], NOW), "whole numbers"),
        (lambda s: s.intervals([[1], [2, 3]], NOW), "cards must"),
        (lambda s: s.recall([1], NOW / 1000), "milliseconds since 1970"),
        (lambda s: s.recall([1], NOW - 2 * DAY_MS), "earlier than the last answer to card 1"),
        (lambda s: s.answer([1, 1], NOW, 3, 5), "named twice"),
        (lambda s: s.answer([1, 2], NOW, [3, 0], 5), "buttons must be from 1 to 4, not 0"),
        (lambda s: s.answer([1, 2], NOW, [3], 5), "one for each of the 2 cards"),
        (lambda s: s.answer([1], NOW, 3, -1), "days must be from 0"),
        (lambda s: s.answer([1], NOW, 3, 5, seconds=[float("nan")]), "seconds must"),
        (lambda _: Scheduler({"desired_retention": 90}), "desired_retention"),
        (lambda _: Scheduler([1]), "keys and values"),
        (lambda _: Scheduler(network="classic"), "no network file"),
        (lambda s: s.export(None), "path of a file"),
        (lambda _: Scheduler(network=__file__), "not valid JSON"),
        (lambda _: Scheduler.from_collection("missing.colpkg"), "no collection file"),
    ],
)
def test_a_bad_argument_is_named_and_changes_nothing(call, words):
    (scheduler := Scheduler()).answer([1], NOW - DAY_MS, 3, 1)
    before = scheduler.recall([1, 2], NOW)
    with pytest.raises(InputError, match=words):
        call(scheduler)
    assert np.array_equal(scheduler.recall([1, 2], NOW), before)
    assert scheduler.intervals([], NOW).shape == (0, 4)


def test_the_manuals_example_runs_without_anki(tmp_path):
    example = (ROOT / "docs" / "python.md").read_text("utf-8").split("```python")[1].split("```")[0]
    script = f"import sys; sys.modules['anki'] = None\n{example}"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert read_network(tmp_path / "network.json").kind == "calibrated"
