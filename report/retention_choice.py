"""Which desired retention to choose for one's minutes. Plan and the report both say this."""

from __future__ import annotations

from ..scheduler.planning.retention_choice import RETENTIONS, RetentionChoice, Year, near_exam
from ..scheduler.planning.situation import Situation
from .blocks import Block, chance, counted, note, paragraph, percent, rough, table, verdict, warning
from .plan import in_words, minutes

USE_RETENTION = "retention"
_SAME_TIME = 0.1  # of the minutes


def retention_choice(situation: Situation, choice: RetentionChoice, allowed: float) -> list[Block]:
    """`allowed` are the minutes a day."""
    if not situation.model.policy.aims_at_retention:
        return _for_classic(choice.own, allowed)
    return [
        verdict(_lead(situation, choice)),
        paragraph(" ".join(filter(None, [_reason(situation, choice, allowed), _bound(choice)]))),
        _table(situation, choice),
        note(_assumptions(situation, choice)),
    ]


def change_advised(situation: Situation, choice: RetentionChoice, allowed: float) -> list[Block]:
    """In one line, for the top of a page that has the table further down."""
    chosen = choice.recommended
    if chosen is choice.own:
        return []
    text = f"{_lead(situation, choice)} {_reason(situation, choice, allowed)} See the table below."
    return [warning(text, f"Change to {_name(chosen)}", f"{USE_RETENTION}:{chosen.retention}")]


def _name(year: Year) -> str:
    return percent(year.retention) if year.retention else "your decks' own"


def _cards(count: float) -> str:
    """No more digits than a forecast deserves."""
    return f"{round(count, -1) if count >= 1000 else count:,.0f}"


def _lead(situation: Situation, choice: RetentionChoice) -> str:
    own = choice.own
    chosen = choice.recommended
    if chosen is own:
        kept = f"at {_name(own)}" if own.retention else "as it is in each deck"
        if (exam := near_exam(situation, own)) and choice.best is not own:
            kept += f" until your exam {in_words(exam.date.toordinal(), situation.today)}"
        return f"Keep your desired retention {kept}."
    if not (own.retention and chosen.retention):
        return f"Set your desired retention to {_name(chosen)} in all decks."
    verb = "Lower" if chosen.retention < own.retention else "Raise"
    return f"{verb} your desired retention from {_name(own)} to {_name(chosen)}."


def _reason(situation: Situation, choice: RetentionChoice, allowed: float) -> str:
    own = choice.own
    chosen = choice.recommended
    best = choice.best
    time = f"With {minutes(allowed)} a day"
    if chosen is own and best is not own:
        if near_exam(situation, own):
            return f"A change now would not help you in it. Afterwards, {_name(best)} gives more."
        return f"{_name(best)} would do more over the year, but would cost you recall at an exam."
    if not chosen.keeps_up:
        return (
            f"{time} you would not catch up within a year. Give more time, or suspend some cards."
        )
    known = f"you would know about {_cards(chosen.known)} cards in a year"
    if chosen is own:
        return f"{time} {known}. No other retention gives clearly more for its time."
    if not own.keeps_up:
        return (
            f"{time} you cannot keep up at {_name(own)}. At {_name(chosen)} you can, and {known}."
        )
    if own.retention and own.retention < RETENTIONS[0] and chosen.known <= own.known:
        return f"Under 80%, forgotten cards can take up the time that is saved. {time} {known}."
    text = f"{time} {known}, against {_cards(own.known)} now."
    if abs(chosen.minutes - own.minutes) > _SAME_TIME * own.minutes:
        return f"{text} That takes {minutes(chosen.minutes)} a day, against {rough(own.minutes)}."
    if chosen.new_cards > own.new_cards:
        return f"{text} Fewer reviews leave time for more new cards."
    return text


def _bound(choice: RetentionChoice) -> str:
    chosen = choice.recommended
    if chosen.runs_out_after == 0:
        return "You have no unseen cards left."
    if chosen.runs_out_after:
        return f"Your unseen cards run out in {_weeks(chosen.runs_out_after)}."
    if not (chosen.has_time_over and chosen.keeps_up):
        return ""
    cause = (
        "The cards that you add, or your decks' limits,"
        if choice.added
        else "Your decks' limits on new cards"
    )
    return f"{cause} leave some of your minutes unused."


def _weeks(days: int) -> str:
    return counted(days, "day") if days < 14 else counted(round(days / 7), "week")


def _new_cards(year: Year) -> str:
    if year.runs_out_after:
        return f"{rough(year.new_cards)} for {_weeks(year.runs_out_after)}"
    return rough(year.new_cards) if year.new_cards else "none"


def _table(situation: Situation, choice: RetentionChoice) -> Block:
    has_exams = any(it.cards for it in choice.own.exams)

    def row(year: Year) -> list[str]:
        marks = ["yours"] * (year is choice.own) + ["advised"] * (year is choice.recommended)
        name = percent(year.retention) if year.retention else "Mixed"
        exams = [it.recall for it in year.exams if it.cards]
        return [
            f"{name} ({', '.join(marks)})" if marks else name,
            _new_cards(year),
            rough(year.minutes),
            _cards(year.known) if year.keeps_up else "you fall behind",
            *map(chance, exams[:1]),
        ]

    header = ["Desired retention", "New cards a day", "Minutes a day", "Cards known in a year"]
    rows = table([*header, *["Next exam"] * has_exams], map(row, choice.years))
    buttons = [
        None if year is choice.own else [f"Use {_name(year)}", f"{USE_RETENTION}:{year.retention}"]
        for year in choice.years
    ]
    return rows | {"buttons": buttons}


def _assumptions(situation: Situation, choice: RetentionChoice) -> str:
    text = "These are means over the year, if you study on all but your days off"
    if choice.added:
        text += f" and go on adding {rough(choice.added)} cards a day"
    text += ". A retention applies to all decks that MemAid schedules."
    if choice.own.retention is None:
        in_use = situation.cards.retention[situation.is_ours & ~situation.cards.suspended]
        text += f" Yours now range from {percent(in_use.min())} to {percent(in_use.max())}."
        text += " A button replaces them all, and Edit → Undo brings them back."
    return text


def _for_classic(year: Year, allowed: float) -> list[Block]:
    lead = f"{minutes(allowed).capitalize()} a day are too few to catch up within a year."
    if year.keeps_up:
        lead = (
            f"With {minutes(allowed)} a day you would start {rough(year.new_cards)} new cards a "
            f"day, and know about {_cards(year.known)} cards in a year."
        )
    return [
        verdict(lead),
        note(
            "The classic network has no desired retention. For fewer reviews, raise the grade "
            "factors in Tools → MemAid → Settings, or choose the calibrated network there."
        ),
    ]
