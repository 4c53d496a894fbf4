"""The search term `memaid:recall<0.8`, and sorting by the chance of recall."""

from __future__ import annotations

import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..collection.sql import id_list
from ..scheduler.errors import InputError
from ..scheduler.table import find, pick
from .recall_cache import Recalls

# One term of Anki's search syntax, without the minus signs and brackets around it.
_TERM = re.compile(r'(?!-)(?:\\.|"(?:\\.|[^"\\])*"|[^\s()"\\])+')
_COMPARISON = re.compile(r"memaid:recall(<=|>=|<|>)(\d+(?:[.,]\d*)?|[.,]\d+)(%?)")
_OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@dataclass(frozen=True)
class RecallTerm:
    span: tuple[int, int]  # in the search
    operator: str
    chance: float


def recall_terms(search: str, *, has_memaid_field: bool = False) -> list[RecallTerm]:
    """If a note type has a field named MemAid, other `memaid:` terms search that as usual."""
    prefix = "memaid:recall" if has_memaid_field else "memaid:"
    terms = []
    for term in _TERM.finditer(search):
        if not (text := term[0].replace('"', "").lower()).startswith(prefix):
            continue
        if match := _COMPARISON.fullmatch(text):
            chance = float(match[2].replace(",", ".")) / (100 if match[3] else 1)
            if chance <= 1:
                terms.append(RecallTerm(term.span(), match[1], chance))
                continue
        raise InputError(
            f"MemAid does not understand “{term[0][:60]}”. Write memaid:recall<0.8 or "
            "memaid:recall<80%, without spaces. You can also compare with >, <= and >=."
        )
    return terms


def with_ids(search: str, terms: Sequence[RecallTerm], recalls: Recalls, *, notes: bool) -> str:
    """Each term becomes a list of ids, so that Anki works out the rest of the search."""
    ids, chances = recalls.by_item(notes=notes)
    for term in reversed(terms):
        found = ids[_OPERATORS[term.operator](chances, term.chance)].tolist()
        start, end = term.span
        search = (
            f"{search[:start]}{'nid' if notes else 'cid'}:{id_list(found or [0])}{search[end:]}"
        )
    return search


def weakest_first(items: Sequence[int], recalls: Recalls, *, notes: bool) -> list[int]:
    """Those without a chance of recall come last."""
    ids, chances = recalls.by_item(notes=notes)
    given = np.sort(np.fromiter(items, np.int64, len(items)))
    order = pick(chances, find(ids, given), np.inf).argsort(kind="stable")
    ordered: list[int] = given[order].tolist()
    return ordered
