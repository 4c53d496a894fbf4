"""What the headings of a recall table mean."""

import re

_DELAY = re.compile(
    r"delay|interval|lag|elapsed|time|second|minute|hour|day|week|month|year|^t\b", re.IGNORECASE
)
_RECALL = r"recall|correct|remember|retention|retained"
_RECALL_OR_SHARE = re.compile(rf"{_RECALL}|share|proportion|percent|%|^[px]$", re.IGNORECASE)
_TRIALS = re.compile(r"trial|total|item|attempt|tested|^n$", re.IGNORECASE)
# These patterns are matched against `_words`.
_SUCCESS = r"right|hits?|pass(ed|es)?|success\w*|known"
_FAILURE = re.compile(
    rf"\b(in|un|non|not|mis)({_RECALL}|accura|{_SUCCESS})|forg[eo]t|wrong|fail|mistake"
    r"|\b(err(ors?)?|miss(es|ed)?|lapse[sd]?|los[st]|losses|omi(tted|ssions?)|false)\b"
)
_NOT = r"\b(not|non|never|cannot|\w+n t|1 -|100( %)? -) ([a-z%]+ )?"
_NOT_RECALLED = re.compile(rf"{_NOT}({_RECALL}|({_SUCCESS})\b)|\bno recall\b")
_NOT_FAILED = re.compile(rf"({_NOT}|\bwithout (\w+ )?)({_FAILURE.pattern})")
_SPREAD = re.compile(r"\b(standard|std|margin of) err|\berror bar")
_PLAIN_WORD = re.compile(
    rf"({_RECALL})(ed|ly)?|{_SUCCESS}|share|proportion|percent(age)?|%|[pxn]|number|count|mean"
    r"|rate|probability|of|items|words|cards|answers|responses"
)


def named_columns(headings: list[str]) -> dict[str, list[int]]:
    """The columns that hold "delay", "recalled", "forgotten" and "trials"."""
    named: dict[str, list[int]] = {}
    for column, heading in enumerate(headings):
        if name := _name(heading):
            named.setdefault(name, []).append(column)
    if "forgotten" in named and "recalled" not in named:
        # Alone, "pass" or "right" may mean anything. Beside failures they are successes.
        partners = [c for c, h in enumerate(headings) if re.fullmatch(_SUCCESS, _words(h))]
        if partners:
            named["recalled"] = partners
    return named


def counts_failures(heading: str) -> bool:
    words = _words(heading)
    if _SPREAD.search(words) or _NOT_FAILED.search(words):
        return False
    return bool(_FAILURE.search(words) or _NOT_RECALLED.search(words))


def surely_means_recall(heading: str, whole_text: str) -> bool:
    """A bare "share", or no heading, may be a share of failures that the text names elsewhere."""
    words = _words(heading)
    if not all(map(_PLAIN_WORD.fullmatch, words.split())):
        return False
    return bool(re.search(_RECALL, words)) or not any(map(counts_failures, whole_text.splitlines()))


def _name(heading: str) -> str | None:
    """In this order, "retention interval" is a delay and "items recalled" is not trials."""
    if _DELAY.search(heading):
        return "delay"
    if counts_failures(heading):
        return "forgotten"
    if _RECALL_OR_SHARE.search(heading):
        return "recalled"
    return "trials" if _TRIALS.search(heading) else None


def _words(heading: str) -> str:
    """Both "NotRecalled" and "not_recalled" become "not recalled"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).replace("−", "-").lower()
    return " ".join(re.findall(r"[^\W_]+|%|(?<=[\d%])-|(?<=[\d%] )-", spaced))
