"""Scenarios that press the answer buttons in real Anki. They need no numpy."""

from dataclasses import replace

from cards import add_new, add_review, all_cards, filtered_deck, log_ids, set_options

from harness.anki_driver import unmarked


def label_of(anki, days):
    from anki.collection import FormatTimeSpan

    return unmarked(anki.col.format_timespan(days * 86400, FormatTimeSpan.ANSWER_BUTTONS))


def shown_days(anki):
    decision = anki.hooks.reviewer.shown_for(anki.mw.reviewer.card.id)
    return decision and decision.days


def press(anki, button):
    """Checks that MemAid's days, the label, the card and the log row all agree."""
    label, days = anki.show_answer()[button - 1], shown_days(anki)[button - 1]
    card = anki.answer(button)
    logged = anki.col.db.scalar(
        "select ivl from revlog where cid = ? order by id desc limit 1", card.id
    )
    assert (label, card.ivl, card.due - anki.col.sched.today, logged) == (
        label_of(anki, days),
        days,
        days,
        days,
    )
    assert card.queue == 2
    return card


def press_step(anki, button, expected):
    label = anki.show_answer()[button - 1]
    card = anki.answer(button)
    assert (label, card.queue) == (expected, 1)
    return card


def change_settings(anki, **changes):
    anki.session.save(replace(anki.session.settings, **changes))
    anki.learnt()


def stored_ids(anki):
    anki.learnt()
    store = anki.module("learning.store").SampleStore(
        anki.session.learning.files.folder / "samples.sqlite"
    )
    return store.load().id.tolist()


def every_kind_of_answer(anki, fsrs, network):
    col = anki.col
    anki.learnt()
    col.set_config("fsrs", fsrs)
    change_settings(anki, network=network)

    add_new(col, "Graduation")
    anki.study("Graduation")
    press_step(anki, 3, "<10m")
    assert press(anki, 3).ivl <= 10

    for button in (2, 3, 4):
        add_review(col, "Review")
        anki.study("Review")
        assert press(anki, button).ivl > 20 or button == 2

    add_review(col, "Lapse")
    anki.study("Lapse")
    assert press_step(anki, 1, "<10m").lapses == 1
    assert press(anki, 3).ivl < 20

    set_options(col, "No steps", new={"delays": []}, lapse={"delays": []})
    add_new(col, "No steps")
    anki.study("No steps")
    press(anki, 3)
    add_review(col, "No steps")
    anki.study("No steps")
    assert press(anki, 1).ivl < 20

    add_review(col, "Late", elapsed=90)
    anki.study("Late")
    late = press(anki, 3)

    set_options(col, "Capped", rev={"maxIvl": 22})
    add_review(col, "Capped")
    filtered_deck(col, "Filtered", "deck:Capped")
    anki.study("Filtered")
    capped = press(anki, 4)
    assert 19 <= capped.ivl <= 22  # cards at the maximum are spread below it
    assert capped.did == col.decks.id("Capped")

    add_review(col, "Ahead", elapsed=3)
    filtered_deck(col, "Early", "deck:Ahead")
    anki.study("Early")
    assert 20 <= press(anki, 3).ivl < late.ivl

    previewed = col.get_card(add_review(col, "Previewed"))
    filtered_deck(col, "Preview", "deck:Previewed", reschedule=False)
    anki.study("Preview")
    assert anki.show_answer()[0] == "<1m"
    after = anki.answer(4)
    assert (after.ivl, after.due, after.custom_data) == (previewed.ivl, previewed.due, "")

    set_options(col, "Leech", lapse={"leechFails": 1, "leechAction": 0})
    add_review(col, "Leech")
    anki.study("Leech")
    anki.show_answer()
    assert anki.answer(1).queue == -1

    skipped_steps(anki)
    assert stored_ids(anki) == log_ids(col)
    assert anki.messages() == []


def skipped_steps(anki):
    col = anki.col
    set_options(col, "Known", desiredRetention=0.7)
    add_new(col, "Known")
    filtered_deck(col, "Known, filtered", "deck:Known")
    change_settings(anki, skip_steps=True, desired_retention=0.7)
    anki.study("Known, filtered")
    press_step(anki, 1, "<1m")
    card = press(anki, 3)
    assert (card.did, card.factor) == (col.decks.id("Known"), 2500)
    assert bool(card.memory_state) == col.get_config("fsrs")


def undo_and_redo(anki):
    col = anki.col
    add_review(col)
    add_review(col)
    anki.study("Default")
    anki.learnt()
    before = all_cards(col), log_ids(col)
    press(anki, 3)
    after = all_cards(col), log_ids(col)
    assert sum(old != new for old, new in zip(before[0], after[0], strict=True)) == 1
    for action, (cards, log) in ((None, after), (anki.mw.undo, before), (anki.mw.redo, after)):
        if action:
            action()
        assert stored_ids(anki) == log_ids(col) == log
        assert all_cards(col) == cards
    choices = (
        anki.module("learning.store")
        .SampleStore(anki.session.learning.files.folder / "samples.sqlite")
        .records()
    )
    assert [choice.review_id for choice in choices] == after[1][-1:]


def buttons_stand_while_the_network_changes(anki):
    anki.learnt()
    anki.study("Arithmetic")
    labels, days = anki.show_answer(), shown_days(anki)
    anki.study("Arithmetic")
    assert anki.show_answer() == labels

    card, session = anki.mw.reviewer.card, anki.session
    shipped = anki.module("scheduler.networks.network_file").shipped("calibrated")
    other = replace(shipped, weights=shipped.weights | {"bias": shipped.weights["bias"] + 0.5})
    session.learning.run(lambda profile, _: profile.start_from("calibrated", other), lambda _: None)
    anki.learnt()
    assert session.decide(card.id, session.model).days[3] != days[3]
    assert anki.answer(4).ivl == days[3]


def switched_off(anki):
    col = anki.col
    anki.learnt()
    for changes in (
        {"excluded_decks": (col.decks.id("Off"),)},
        {"excluded_decks": (), "enabled": False},
    ):
        change_settings(anki, **changes)
        add_review(col, "Off::Below")
        anki.study("Off")
        ankis = col._backend.get_scheduling_states(
            anki.mw.reviewer.card.id
        ).good.normal.review.scheduled_days
        anki.show_answer()
        card = anki.answer(3)
        assert (card.ivl, card.custom_data) == (ankis, "")
    assert anki.messages() == []


def an_error_falls_back_to_anki(anki):
    col, session = anki.col, anki.module("gui.profile.session")
    for _ in range(3):
        add_review(col)
    anki.learnt()
    anki.study("Default")
    working, session.decide = session.decide, lambda *_: 1 / 0
    for _ in range(2):
        ankis = anki.mw.reviewer.get_scheduling_states().good.normal.review.scheduled_days
        assert anki.show_answer()[2] == label_of(anki, ankis)
        assert anki.answer(3).ivl == ankis
    (message,) = anki.messages()
    assert "ZeroDivisionError" in message
    (log,) = anki.mw.addonManager.logs_folder("memaid_anki").iterdir()
    assert "Traceback" in log.read_text("utf-8")
    session.decide = working
    press(anki, 3)


def something_overrides_memaid(anki, silently):
    from aqt import gui_hooks

    def meddle(answer, reviewer, _card):
        reviewer.get_scheduling_states().good.normal.review.scheduled_days = 777
        return answer

    add_review(anki.col)
    add_review(anki.col)
    anki.learnt()
    if silently:
        gui_hooks.card_will_show._hooks.clear()
    else:
        gui_hooks.reviewer_will_answer_card.append(meddle)
    anki.study("Default")
    for _ in range(2):
        anki.show_answer()
        anki.answer(3)
    (message,) = anki.messages()
    assert ("was not asked" if silently else "Anki stored 777") in message


def memaid_wins_over_rivals(anki, expected):
    anki.learnt()
    code = (
        "await new Promise(r => setTimeout(r, 400)); states.good.normal.review.scheduledDays = "
        "777; customData.good.s = 1;"
    )
    anki.col.set_config("cardStateCustomizer", code)
    add_review(anki.col)
    anki.study("Default")
    card = press(anki, 3)
    assert card.ivl != 777
    assert card.custom_data == '{"s":1,"memaid":5}'
    messages = anki.messages()
    assert len(messages) == len(expected)
    assert all(
        any(words in text and "MemAid wins" in text for text in messages) for words in expected
    )
