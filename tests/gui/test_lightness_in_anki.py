"""What MemAid spares the person in real Anki: a wait at the start, and work for nothing."""

import in_anki_lightness as scenarios

# Anki loads add-ons in order of name, so this one is ready before MemAid asks for numpy.
NUMPY_COMES_LATE = """
import sys, threading, time
from aqt import gui_hooks

studying = threading.Event()
gui_hooks.state_will_change.append(lambda new, old: new == "review" and studying.set())

def hold_numpy(event, arguments):
    if event == "import" and arguments[0].startswith("numpy") and not studying.is_set():
        studying.wait(60)
        time.sleep(1.5)  # long enough to turn a card over

sys.addaudithook(hold_numpy)
"""


def test_the_first_card_has_memaids_intervals_however_quick_the_person_is(demo_anki):
    (gate := demo_anki.addon_folder.with_name("a_gate")).mkdir()
    (gate / "__init__.py").write_text(NUMPY_COMES_LATE)
    demo_anki.run(scenarios.study_at_once)


def test_it_reads_afresh_only_when_it_must_and_lets_go_of_closed_windows(demo_anki):
    demo_anki.run(scenarios.use_little)
