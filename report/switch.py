"""Is it better than FSRS for me? The coming year under each, in minutes and cards known."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from ..collection.fsrs_optimiser import UnknownFsrsError
from ..scheduler.errors import Progress, part_of
from ..scheduler.evaluation.equal_knowledge import TimeRatio
from ..scheduler.simulation.course import Course
from ..scheduler.simulation.switch import NAMES, Name, Played, Year, play_both
from .blocks import Block, counted, fold, note, paragraph, rough, table, verdict
from .fsrs_settings import FsrsSettings
from .limits_reached import a_day
from .outlook import DAYS, with_cards_to_add
from .source import Source

FEWEST_REVIEWS = 100
_WELL_KNOWN_AFTER = 1000  # reviews
_MODELS: dict[Name, str] = {"MemAid": "MemAid's network", "FSRS": "FSRS's model"}


def switch(source: Source, progress: Progress) -> list[Block]:
    model = source.model
    reviews = int(source.history.answers.is_test.sum())
    if reviews < FEWEST_REVIEWS:
        return [
            verdict("There is too little history to tell whether MemAid or FSRS suits you better."),
            note(f"It takes {FEWEST_REVIEWS} reviews, and you have {reviews}."),
        ]
    course = Course.of(
        with_cards_to_add(
            source.cards, source.history, source.usual_retention, source.new_cards_a_day
        ),
        model.settings,
        today=model.today(),
        days=DAYS,
        new_cards_a_day=source.new_cards_a_day,
        limits=source.situation.decks,
    )
    if not (len(course.cards) and course.study_days):
        return [verdict("There is no study ahead here on which to compare MemAid and FSRS.")]
    try:
        fsrs = source.fsrs_settings(part_of(progress, 0, 4))
    except UnknownFsrsError:
        return [
            verdict("MemAid cannot compare itself with this Anki's FSRS."),
            note("It knows FSRS-6, and this Anki has another version. That needs a newer MemAid."),
        ]
    played = play_both(
        model.policy,
        model.predictor,
        source.history,
        course,
        parameters=fsrs.parameters,
        progress=lambda share: progress((1 + 3 * share) / 4),
    )
    if not any(it.under[name].reviews for it in played.values() for name in NAMES):
        return [
            verdict("No review would come up in the next year, so there is nothing to compare.")
        ]
    timed = source.has_times
    return [
        verdict(
            f"With MemAid, expect {_work(played, 'MemAid', timed)} a day and "
            f"{_known(played, 'MemAid')} cards known after a year. With FSRS, "
            f"{_work(played, 'FSRS', timed)} and {_known(played, 'FSRS')} cards."
        ),
        *map(verdict, findings(played)),
        paragraph(
            "Each range covers two models of your memory, MemAid's and FSRS's. More study buys "
            "more knowledge under either scheduler, so the fair test is the time that each "
            "needs for the same knowledge."
        ),
        *map(note, _cautions(source, course, reviews)),
        fold("How this was worked out", _by_player(played, timed), *_method(source, fsrs)),
    ]


def findings(played: dict[Name, Played]) -> list[str]:
    """A scheduler wins only if it does with both players."""
    ratios = {player: it.at_equal_knowledge for player, it in played.items()}
    winner = _winner({it.lead for it in ratios.values()})
    overall = f"{winner}. For the same knowledge, {_times(ratios)}."
    if not any(it.is_limited for it in played.values()):
        return [overall]
    within = "neither is clearly ahead"
    for one, other in (NAMES, NAMES[::-1]):
        if all(it.under[one].beats(it.under[other]) for it in played.values()):
            within = f"{one} comes out ahead"
    return [
        f"Your daily limit on reviews shapes these figures. Within it, {within}.",
        f"What if you lift it? {overall}",
    ]


def _winner(leads: set[int]) -> str:
    if leads == {0}:
        return "Neither is clearly ahead"
    if leads == {1, -1}:
        return "Neither wins, as the two models disagree"
    name = "MemAid" if 1 in leads else "FSRS"
    return f"{name} may be ahead, but only one model says so" if 0 in leads else f"{name} wins"


def _times(ratios: dict[Name, TimeRatio]) -> str:
    leads = {it.lead for it in ratios.values()}
    if len(leads) > 1 or any(it.other_knows != "as much" for it in ratios.values()):
        each = (f"{_outcome(it)} according to {_MODELS[player]}" for player, it in ratios.items())
        return f"MemAid takes {', and '.join(each)}"
    if leads == {0}:
        return "MemAid and FSRS take about the same time"
    size = _range((100 * abs(it.ratio - 1) for it in ratios.values()), "{:.0f}".format)
    return f"MemAid takes {size}% {'less' if 1 in leads else 'more'} time than FSRS"


def _outcome(it: TimeRatio) -> str:
    if it.other_knows != "as much":
        return f"{_difference(it)} time (though FSRS always leaves you knowing {it.other_knows})"
    if it.lead or round(it.ratio, 2) == 1:
        return f"{_difference(it)} time"
    return f"about the same time ({_difference(it)})"


def _difference(it: TimeRatio) -> str:
    if round(it.ratio, 2) == 1:
        return "the same"
    return f"{abs(it.ratio - 1):.0%} {'less' if it.ratio < 1 else 'more'}"


def _range(values: Iterable[float], written: Callable[[float], str]) -> str:
    return "–".join(dict.fromkeys(map(written, sorted(values))))


def _work(played: dict[Name, Played], scheduler: Name, timed: bool) -> str:
    costs = [_cost(it.under[scheduler], timed) for it in played.values()]
    return f"{_range(costs, rough)} {'minutes' if timed else 'reviews'}"


def _cost(year: Year, timed: bool) -> float:
    return year.minutes if timed else year.reviews


def _known(played: dict[Name, Played], scheduler: Name) -> str:
    return _range((it.under[scheduler].known for it in played.values()), "{:,.0f}".format)


def _cautions(source: Source, course: Course, reviews: int) -> Iterable[str]:
    if reviews < _WELL_KNOWN_AFTER:
        yield (
            f"With only {reviews} reviews to learn from, both models still go largely by other "
            "learners. Look again in a few weeks."
        )
    allowed = course.cards.is_new.sum() / len(course.study_days)
    if source.chosen_new_cards and allowed < source.chosen_new_cards:
        yield f"Both start new cards at no more than {a_day(allowed)}, as your decks' limits allow."
    if not source.has_times:
        yield "Your log has few answer times, so the time is worked out from usual ones."
    if source.cards.exams.any():
        yield "Exams are left out of both, since FSRS does not prepare for them."


def _by_player(played: dict[Name, Played], timed: bool) -> Block:
    unit = "Minutes" if timed else "Reviews"
    columns = list(played.values())
    costs = (
        [f"{unit} a day with {name}", *(rough(_cost(it.under[name], timed)) for it in columns)]
        for name in NAMES
    )
    known = (
        [f"Cards known with {name}", *(f"{it.under[name].known:,.0f}" for it in columns)]
        for name in NAMES
    )
    equal = [it.at_equal_knowledge for it in columns]
    return table(
        ["If your memory is like", *(_MODELS[player] for player in played)],
        [
            *costs,
            *known,
            [
                "MemAid's time for the same knowledge",
                *(f"{_difference(it)} (± {it.margin * it.ratio:.0%})" for it in equal),
            ],
        ],
    )


def _method(source: Source, fsrs: FsrsSettings) -> list[Block]:
    same = "desired retention, " if source.model.policy.aims_at_retention else ""
    parameters = "Anki's own optimiser tuned FSRS to your whole log"
    if fsrs.own_presets:
        parameters += f", but {counted(fsrs.own_presets, 'preset')} did better with the "
        parameters += "parameters already set, and kept them"
    return [
        note(
            "A year is simulated from your cards as they stand, with any backlog. Both schedulers "
            f"get the same {same}new cards, answer times, daily limits, days off and luck. "
            f"{parameters}. Nothing in your collection was changed."
        ),
        note(
            "Nobody knows your true memory, so each model plays you in turn. For the same "
            "knowledge, FSRS's desired retention is moved until you know as much under it, on "
            "average over the year, as under MemAid, with no limit on reviews. The ± is what "
            "chance adds, with 95% confidence. A lead counts only if it is 2% larger than that."
        ),
        note(
            "MemAid's minutes can differ from those under What will it cost? Here they include any "
            "weeks of catching up, and MemAid adapts to your recall as the year goes on."
        ),
    ]
