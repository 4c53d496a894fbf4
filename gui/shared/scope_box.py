"""The one box for a deck or any search."""

from __future__ import annotations

from anki.collection import Collection, SearchNode
from anki.decks import DeckId
from aqt.qt import (
    QComboBox,
    QCompleter,
    QFocusEvent,
    QKeyEvent,
    QLineEdit,
    QListView,
    QStringListModel,
    Qt,
    QTimer,
    QWidget,
    pyqtSignal,
    qconnect,
)

from ...collection.searches import Scope
from ...collection.sql import deck_named
from ...scheduler.settings import LONGEST_SEARCH

_TYPING_PAUSE_MS = 400
_ROWS_SHOWN = 15
_EVERYTHING = "Whole collection"
_TAG = "tag:"


class ScopeBox(QComboBox):
    """It holds no items itself. Its arrow opens the same list as typing does, which stays quick
    with tens of thousands of tags."""

    changed = pyqtSignal()  # after a pick, or a pause in typing; not after `set_scope`
    typing = pyqtSignal()  # at once, and `changed` will follow

    def __init__(self, col: Collection, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._col = col
        self._given: Scope | None = None  # until the text is edited, which may not spell it out
        self._offers_everything = True
        self._is_listed = False
        self._line = QLineEdit()
        self._line.setMaxLength(LONGEST_SEARCH)
        self._line.setPlaceholderText(f"{_EVERYTHING}, or type a deck, tag or search")
        # Anki pads both a box and its line, which cuts off the tails of letters.
        self._line.setStyleSheet("padding: 0; border: none; background: transparent")
        self.setLineEdit(self._line)
        self.setCompleter(None)
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(36)
        self.setToolTip("A deck, a tag, or any search that works in Anki's Browser")

        self._entries = QStringListModel(self)
        self.choices = QListView()
        self.choices.setUniformItemSizes(True)
        self.choices.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.choices.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.choices.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # long tags differ at the end
        self._completer = QCompleter(self._entries, self)
        self._completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self._completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self._completer.setMaxVisibleItems(_ROWS_SHOWN)
        self._completer.setWidget(self)
        self._completer.setPopup(self.choices)

        self._pause = QTimer(self)
        self._pause.setSingleShot(True)
        self._pause.setInterval(_TYPING_PAUSE_MS)
        qconnect(self._pause.timeout, self.changed.emit)
        qconnect(self._line.textChanged, self._after_editing)
        qconnect(self._line.textEdited, self._suggest)
        qconnect(self._line.textEdited, lambda _: self.typing.emit())
        qconnect(self._completer.activated, self._pick)

    def scope(self) -> Scope:
        return self._given or self._scope_of(self._line.text().strip())

    def set_scope(self, scope: Scope) -> None:
        if scope.deck is not None:
            scope = self._scope_of_deck(DeckId(scope.deck))
        self._line.setText("" if scope == Scope() else scope.title(self._col))
        self._pause.stop()
        self._given = scope

    def set_placeholder(self, text: str) -> None:
        """For where an empty box is no choice. The list then leaves out the whole collection."""
        self._line.setPlaceholderText(text)
        self._offers_everything = False

    def showPopup(self) -> None:  # noqa: N802
        self._list("")

    def keyPressEvent(self, event: QKeyEvent | None) -> None:  # noqa: N802
        assert event
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif self.choices.isVisible():
            event.ignore()  # the list takes it
        else:
            # The dialog would press its default button, on a preview of the text before.
            event.accept()
            self._end_pause()

    def focusOutEvent(self, event: QFocusEvent | None) -> None:  # noqa: N802
        super().focusOutEvent(event)
        if event and event.reason() != Qt.FocusReason.PopupFocusReason:
            self._is_listed = False  # tags and decks may change while the person is elsewhere
            self._end_pause()

    def _end_pause(self) -> None:
        # A window that closes also takes the focus away, and wants no more work.
        is_due = self._pause.isActive() and self.isVisible()
        self._pause.stop()
        if is_due:
            self.changed.emit()

    def _after_editing(self) -> None:
        self._given = None
        self._pause.start()

    def _suggest(self, text: str) -> None:
        if text.strip():
            self._list(text.strip())
        else:
            self.choices.hide()

    def _list(self, containing: str) -> None:
        if not self._is_listed:
            everything = [_EVERYTHING] if self._offers_everything else []
            self._entries.setStringList([*everything, *_decks(self._col), *_tags(self._col)])
            self._is_listed = True
        self._completer.setCompletionPrefix(containing)
        self._completer.complete()

    def _pick(self, entry: str) -> None:
        scope = self._scope_of(entry)
        if scope.search == _EVERYTHING:
            scope = Scope()
        elif scope.search.startswith(_TAG):
            # The list shows a tag as people type it. In a search, its _ and * would be wildcards.
            tag = SearchNode(tag=entry.removeprefix(_TAG))
            scope = Scope(search=self._col.build_search_string(tag))
        self.set_scope(scope)
        self.changed.emit()

    def _scope_of(self, text: str) -> Scope:
        deck = deck_named(self._col, text)
        return self._scope_of_deck(deck) if deck else Scope(search=text)

    def _scope_of_deck(self, deck: DeckId) -> Scope:
        """A filtered deck is no card's home, so only a search finds what it holds."""
        found = self._col.decks.get(deck, default=False)
        if found and found["dyn"]:
            return Scope(search=self._col.build_search_string(SearchNode(deck=found["name"])))
        return Scope(deck=deck)


def _decks(col: Collection) -> list[str]:
    decks = col.decks.all_names_and_ids(skip_empty_default=True, include_filtered=False)
    return [deck.name for deck in decks]


def _tags(col: Collection) -> list[str]:
    """With their parents, which Anki lists only if a note has them too."""
    tags: dict[str, str] = {}
    for tag in col.tags.all():
        while tag and (key := tag.casefold()) not in tags:
            tags[key] = tag
            tag = tag.rpartition("::")[0]
    return [_TAG + tags[key] for key in sorted(tags)]
