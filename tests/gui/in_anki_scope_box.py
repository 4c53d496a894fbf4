"""The box for a deck or any search, worked by keys and clicks. It runs inside Anki."""

from cards import add_new, filtered_deck


def type_in(box, text):
    """In place of what is there. Keys go to the list while it is open, as a person's do."""
    from PyQt6.QtTest import QTest

    box.lineEdit().selectAll()
    press_key(box, "Delete")
    for letter in text:
        QTest.keyClicks(box.choices if box.choices.isVisible() else box, letter)


def press_key(box, name):
    from aqt.qt import Qt
    from PyQt6.QtTest import QTest

    QTest.keyClick(box.choices if box.choices.isVisible() else box, Qt.Key[f"Key_{name}"])


def enter(box, text):
    type_in(box, text)
    box.choices.hide()
    press_key(box, "Return")


def listed(box):
    model = box.choices.model()
    return [model.index(row, 0).data() for row in range(model.rowCount())]


def the_box(anki):
    from aqt.qt import QDialog, QPoint, QPushButton, Qt, QVBoxLayout
    from PyQt6.QtTest import QTest

    col = anki.col
    scope = anki.module("collection.searches").Scope
    cards = [add_new(col, "Organs::Kidney") for _ in range(3)]
    for card, tag in zip(cards, ("Step_1::Renal(a)", "Stepx1::Renal(a)", "other"), strict=True):
        col.tags.bulk_add([col.get_card(card).nid], tag)
    kidney = col.decks.id("Organs::Kidney")
    dialog = QDialog(anki.mw)
    box = anki.module("gui.shared.scope_box").ScopeBox(col)
    button = QPushButton("Apply")
    column = QVBoxLayout(dialog)
    column.addWidget(box)
    column.addWidget(button)
    button.setDefault(True)
    told = []
    button.clicked.connect(lambda: told.append("pressed"))
    box.changed.connect(lambda: told.append(box.scope()))
    dialog.show()
    anki.mw.app.setActiveWindow(dialog)
    box.setFocus()

    def news():
        anki.pause(0.5)
        return [told.pop(0) for _ in range(len(told))]

    assert box.scope() == scope()
    type_in(box, "organs::KIDNEY")
    assert not told
    assert news() == [scope(deck=kidney)]
    enter(box, "dog or cat")
    assert told == [scope(search="dog or cat")]
    assert len(news()) == 1

    type_in(box, "P_1")
    assert listed(box) == ["tag:Step_1", "tag:Step_1::Renal(a)"]
    for key in ("Down", "Down", "Return"):
        press_key(box, key)
    (picked,) = news()
    assert col.find_cards(picked.search) == cards[:1]

    arrow = QPoint(box.width() - 8, box.height() // 2)
    QTest.mouseClick(box, Qt.MouseButton.LeftButton, pos=arrow)
    assert box.choices.isVisible()
    assert {"Organs", "Organs::Kidney", "tag:other", "tag:Stepx1"} < set(listed(box))
    first = box.choices.visualRect(box.choices.model().index(0, 0)).center()
    QTest.mouseClick(box.choices.viewport(), Qt.MouseButton.LeftButton, pos=first)
    assert (told, box.currentText()) == ([scope()], "")
    told.clear()

    type_in(box, "zebra")
    button.setFocus()
    assert told == [scope(search="zebra")]
    told.clear()
    enter(box, col.decks.name(filtered_deck(col, "Cram", "tag:other")))
    assert col.find_cards(told.pop().search) == cards[2:]

    col.decks.remove([col.decks.id("Cram"), col.decks.id("Organs")])
    for given, text in (
        (scope(deck=kidney), "A deleted deck"),
        (scope(search="Default"), "Default"),
        (scope.of_cards(cards), "3 selected cards"),
    ):
        box.set_scope(given)
        assert (box.scope(), box.currentText()) == (given, text)
    assert news() == []
    press_key(box, "Backspace")
    assert box.scope() == scope(search="3 selected card")
    box.choices.hide()
    dialog.reject()

    of_exam = type(box)(col, dialog)
    of_exam.set_placeholder("Name the cards")
    of_exam.showPopup()
    assert "tag:other" in listed(of_exam)
    assert "Whole collection" not in listed(of_exam)
    of_exam.choices.hide()
