"""Puts cards with a known past into a real collection. Needs no numpy."""

import json
import time
from datetime import datetime, timedelta

from anki.cards import FSRSMemoryState
from anki.scheduler.v3 import CardAnswer

DAY_MS = 86_400_000
STEADY = ((1, 3), (3, 3), (8, 3))  # gap in days, button


def study_date():
    """Anki's day starts at 04:00, and on Windows the tests cannot choose the hour they run at."""
    return (datetime.now() - timedelta(hours=4)).date()


def add_new(col, deck="Default", text="front", siblings=False):
    note = col.new_note(col.models.by_name("Basic (and reversed card)" if siblings else "Basic"))
    note.fields = [text, "back"]
    col.add_note(note, col.decks.id(deck))
    return note.card_ids() if siblings else note.card_ids()[0]


def log_row(col, card, days_ago, button, interval, last_interval, kind, factor=2500):
    when = int(time.time() * 1000 - days_ago * DAY_MS)
    while col.db.scalar("select 1 from revlog where id = ?", when):
        when += 1
    row = when, card, button, interval, last_interval, factor, kind
    col.db.execute("insert into revlog values (?,?,-1,?,?,?,?,5000,?)", *row)
    return when


def add_review(
    col, deck="Default", past=STEADY, interval=20, elapsed=None, card=None, text="front"
):
    """A review card, last answered `elapsed` days ago. With `past=None` it has no log."""
    card = col.get_card(card or add_new(col, deck, text))
    elapsed = interval if elapsed is None else elapsed
    if past is not None:
        gaps = [gap for gap, _ in past] + [interval]
        days_ago = elapsed + sum(gaps[:-1])
        log_row(col, card.id, days_ago, 3, gaps[0], 0, 0)
        for (gap, button), following in zip(past, gaps[1:], strict=True):
            days_ago -= gap
            log_row(col, card.id, days_ago, button, following, gap, 1)
    card.type = card.queue = 2
    card.ivl, card.due, card.factor = interval, col.sched.today + interval - elapsed, 2500
    card.reps = len(STEADY if past is None else past) + 1
    if col.get_config("fsrs", False):
        card.memory_state = FSRSMemoryState(stability=interval, difficulty=5)
    col.update_card(card)
    return card.id


def set_options(col, deck, **options):
    """Gives the deck a preset of its own. A dict updates a group, such as rev={"maxIvl": 9}."""
    deck = col.decks.get(col.decks.id(deck))
    preset = col.decks.add_config(deck["name"])
    for key, value in options.items():
        preset[key] = preset[key] | value if isinstance(value, dict) else value
    col.decks.update_config(preset)
    deck["conf"] = preset["id"]
    col.decks.save(deck)


def filtered_deck(col, name, search, reschedule=True):
    deck = col.sched.get_or_create_filtered_deck(0)
    deck.name, deck.config.reschedule = name, reschedule
    del deck.config.search_terms[1:]
    deck.config.search_terms[0].search = search
    deck.config.search_terms[0].limit = 9999
    return col.sched.add_or_update_filtered_deck(deck).id


def answer_without_memaid(col, card_id, button, change_states=None):
    """As a phone or another add-on does."""
    card = col.get_card(card_id)
    card.start_timer()
    states = col._backend.get_scheduling_states(card_id)
    if change_states:
        change_states(states, card)
    rating = (CardAnswer.AGAIN, CardAnswer.HARD, CardAnswer.GOOD, CardAnswer.EASY)[button - 1]
    answer = col.sched.build_answer(card=card, states=states, rating=rating)
    answer.milliseconds_taken = 5000  # the network reads it, and the timer gives 0 or 1 by chance
    col.sched.answer_card(answer)
    time.sleep(0.002)  # a log row's id is its millisecond


def drop_queue(col):
    """Once Anki has built its queue, it takes an answer only for the card on top."""
    col.db.execute("update col set mod = mod")


def let_days_pass(col, days):
    """Moves the past back. Filtered decks must be empty."""
    col.db.execute("update revlog set id = id - ?", days * DAY_MS)
    col.db.execute("update cards set due = due - ? where queue in (2, 3)", days)
    col.db.execute(
        "update cards set data = json_replace(data, '$.lrt', data ->> '$.lrt' - ?)", days * 86_400
    )
    for card, data in col.db.all("select id, data from cards where instr(data, 'memM')"):
        notes = json.loads((data := json.loads(data))["cd"])
        if notes["memM"]:
            notes["memM"][0] -= days
            notes["memM"][2] -= days
            data["cd"] = json.dumps(notes, separators=(",", ":"))
            text = json.dumps(data, separators=(",", ":"))
            col.db.execute("update cards set data = ? where id = ?", text, card)


def all_cards(col):
    """Without the stamps that a sync or an undo renews."""
    columns = "id, did, type, queue, due, ivl, factor, reps, lapses, left, odue, odid, flags, data"
    return col.db.all(f"select {columns} from cards order by id")


def log_ids(col):
    return col.db.list("select id from revlog order by id")
