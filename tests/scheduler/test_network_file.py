import json

import numpy as np
import pytest
from cards import study_date
from documented_format import output_of_file
from planning import decision, profile_for

from memaid.scheduler.errors import InputError
from memaid.scheduler.networks.network_file import read_network, shipped_path, write_network
from memaid.scheduler.settings import NETWORKS, Settings


@pytest.mark.parametrize("kind", NETWORKS)
def test_the_documented_format_gives_the_same_output(kind, demo_col, tmp_path):
    settings = Settings(
        network=kind, grade_factors=(0.4, 0.5, 0.7, 0.9, 1.1, 1.3), desired_retention=0.88
    )
    profile = profile_for(demo_col, settings, train=True)
    write_network(path := tmp_path / "network.json", profile.model.networks[kind], settings)
    log = demo_col.db.all(
        "select r.id, cid, did, ease, time from revlog r join cards c on cid = c.id order by r.id"
    )
    file, network = json.loads(path.read_text("utf-8")), profile.model.networks[kind]
    for card, deck, interval in demo_col.db.all("select id, did, ivl from cards order by id")[
        ::150
    ]:
        made, each, trends = (
            decision(demo_col, card, settings, profile),
            [0] * 4,
            profile.model.trends,
        )
        memory = network.remember(made.history, made.now.last_rows[each], trends)
        after = network.answer(memory, made.now.state[each], np.array([1, 3, 4, 5]), trends)
        ours = network.days(after) if kind == "classic" else network.recall(after, np.full(4, 30))
        documented = output_of_file(file, log, card, deck, interval, study_date().toordinal())
        assert ours == pytest.approx(documented, rel=1e-4)


def test_a_file_whose_formulas_are_worded_otherwise_opens(tmp_path):
    document = json.loads(shipped_path("calibrated").read_text("utf-8"))
    document["layers"][0], document["inputs"][0]["scaling"] = "squash is a sigmoid", "grade < 3"
    (path := tmp_path / "reworded.json").write_text(json.dumps(document))
    assert read_network(path).weights["bias"].tolist() == document["weights"]["bias"]


def with_weight(value):
    def change(document):
        document["weights"]["output"][0] = value

    return change


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda d: d.update(format="other"), "not a MemAid network"),
        (lambda d: d.update(version=2), "newer MemAid"),
        (lambda d: d.pop("version"), "version"),
        (lambda d: d.update(network=["x"]), "neither"),
        (lambda d: d["inputs"].reverse(), "inputs are not"),
        (lambda d: d.update(weights=[]), "no weights"),
        (lambda d: d["weights"]["hidden"].pop(), "4 × 20 numbers"),
        (lambda d: d.update(level=0), "level"),
        (lambda d: d.update(level_rule="new"), "level_rule"),
        (lambda d: d.update(learned=None), "record of training"),
        (lambda d: d.update(padding="x" * 5_000_000), "limit of 5 MB"),
        (with_weight(float("nan")), "finite"),
        (with_weight(float("inf")), "finite"),
        (with_weight(1e300), "finite"),
        (with_weight("1"), "numbers"),
        (with_weight([1]), "numbers"),
        (with_weight(True), "numbers"),
        (with_weight(None), "numbers"),
        (with_weight({}), "numbers"),
        (with_weight(10**400), "finite"),
        (lambda d: d["weights"].update(output=[0] * 500_000 + ["x" * 2_000_000]), "numbers"),
    ],
)
def test_a_bad_file_names_the_cause(change, cause, tmp_path):
    document = json.loads(shipped_path("classic").read_text("utf-8"))
    change(document)
    (path := tmp_path / "bad.json").write_text(json.dumps(document))
    with pytest.raises(InputError, match=cause):
        read_network(path)


@pytest.mark.parametrize(
    "content", [b"", b'{"format": "mem', b"\x80\x04pickle", b"[" * 100_000], ids=range(4)
)
def test_a_file_that_is_not_json(content, tmp_path):
    (path := tmp_path / "bad.json").write_bytes(content)
    with pytest.raises(InputError, match="not valid JSON"):
        read_network(path)
