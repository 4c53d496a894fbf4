"""Two real Ankis and Anki's sync server. Days pass for all three through libfaketime."""

import re
from contextlib import contextmanager

import in_anki_phones as scenarios
import pytest
from systems import needs_libfaketime

from memaid.cli import offline_anki
from memaid.scheduler.history.days import now_ms

from harness.clock import later_clock
from harness.real_anki import RealAnki
from harness.sync_server import running_server


@needs_libfaketime
def test_a_phone_schedules_for_days_and_nothing_is_lost(demo_anki, tmp_path):
    desktop, phone = demo_anki, RealAnki(tmp_path / "phone")
    offline_anki.create_profile(phone.base, "test")

    @contextmanager
    def days_later(days):
        desktop.variables = phone.variables = clock = later_clock(days)
        with running_server(tmp_path / "server", clock) as url:
            yield url

    with days_later(0) as url:
        desktops = desktop.run(scenarios.switch_on, url)
        phone.run(scenarios.first_download, url)
        given = phone.run(scenarios.study_on_the_phone, url, False)
    assert len(given) >= 2
    for card, (button, days) in given.items():
        assert days == pytest.approx(desktops[str(card)][button - 1], rel=0.05, abs=1)
    with days_later(2) as url:  # the desktop syncs first
        desktop.run(scenarios.study_on_the_desktop, url, True)
        phone.run(scenarios.study_on_the_phone, url, True)
    with days_later(9) as url:  # the phone syncs first
        desktop.run(scenarios.study_on_the_desktop, url, False)
        phone.run(scenarios.study_on_the_phone, url, True)
        here, status = desktop.run(scenarios.catch_up, url)
        assert phone.run(scenarios.catch_up, url)[0] == here
        assert re.match(r"(\d\d) of \1 cards lately", status)
        assert sum(row > now_ms() - 3_600_000 for row in here["log"]) == 3 * 6 + 2
    with days_later(80):  # the file has expired
        phone.run(scenarios.study_with_ankis_intervals)
    with days_later(81) as url:
        phone.run(scenarios.catch_up, url)
        desktop.run(scenarios.switch_off, url)
        there, _ = phone.run(scenarios.catch_up, url)
    assert (there["code"], there["file"], there["has a file"]) == (scenarios.OWN_CODE, False, True)


def test_the_offer_the_closing_sync_and_the_ways_out(anki, tmp_path):
    with running_server(tmp_path / "server") as url:
        anki.run(
            scenarios.the_offer_the_closing_sync_and_the_ways_out, url, tmp_path / "phone.anki2"
        )
