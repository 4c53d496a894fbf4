"""Plan, its menus and its line on the deck list. The checks are in in_anki_plan.py."""

import csv
import json
import shutil
from contextlib import closing

import in_anki_plan as plan
from anki.collection import Collection
from cards import let_days_pass

from memaid.cli.main import main


def test_a_student_plans_for_exams(anki):
    anki.run(plan.a_term)


def test_minutes_set_the_new_cards_and_a_click_the_retention(anki):
    anki.run(plan.minutes_set_the_new_cards)


def test_a_month_off_gets_the_commands_plan_and_can_be_handed_back(demo_anki, tmp_path, capsys):
    with closing(Collection(str(demo_anki.collection))) as col:
        let_days_pass(col, 30)
    copy = shutil.copyfile(demo_anki.collection, tmp_path / "copy.anki2")
    (config := tmp_path / "config.json").write_text(json.dumps({"minutes_per_day": 8}))
    main(["plan", str(copy), "--config", str(config), "--reschedule"])
    rows = csv.DictReader(capsys.readouterr().out.splitlines())
    commands = {row["card_id"]: int(row["days"]) for row in rows}
    assert demo_anki.run(plan.a_month_off, 8) == commands
