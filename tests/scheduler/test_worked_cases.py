"""From a card's state and chances of recall to its four intervals, on desktops and on phones.

After a deliberate change of the rule, `tune.cases` writes the file again.
"""

import json
import subprocess
from pathlib import Path

import numpy as np
from systems import needs_node

from memaid.phones import export

from tune.cases import USUAL, intervals_of, policy_of

LINES = Path(__file__).with_name("worked_cases.jsonl").read_text(encoding="utf-8").splitlines()
CASES = [json.loads(line) for line in LINES]
RUN_CASES = """
console.log(JSON.stringify(cases.map((it) => {
  const rule = memaidRule(it.rule, it.grading);
  const whole = it.recall
    ? rule.calibrated(it, it.level, it.recall.map((chance) => () => chance))
    : rule.classic(it, it.network_days);
  return whole.buttons.map((button) => button.days);
})));
"""


def differing(days):
    return [(case, ours) for case, ours in zip(CASES, days, strict=True) if ours != case["days"]]


def test_python_gives_each_cases_intervals():
    assert len(CASES) > 200
    assert differing(map(intervals_of, CASES)) == []


@needs_node
def test_the_phones_script_gives_each_cases_intervals():
    def on_phone(case):
        policy = policy_of(case := USUAL | case)
        (pace,) = policy.pace(np.array([case["retention"]])).tolist()
        facts = {"inReview": case["state"] == "review", "deckPace": pace}
        return case | facts | export.rule_for_script(policy)

    rule = Path(export.__file__).with_name("rule.js").read_text(encoding="utf-8")
    program = f"{rule}\nconst cases = {json.dumps(list(map(on_phone, CASES)))};\n{RUN_CASES}"
    node = subprocess.run(["node"], input=program, capture_output=True, encoding="utf-8")
    assert node.returncode == 0, node.stderr
    assert differing(json.loads(node.stdout)) == []
