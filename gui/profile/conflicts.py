"""Tells a person, once, who wins when something else schedules cards too."""

from __future__ import annotations

import re

from ...collection.custom_scheduling import own_code
from .session import Session

_SCHEDULER_NAMES = re.compile(
    r"fsrs|schedul|load.?balanc|ease.?factor|free.?weekend|straight.?reward|delay.?sibling",
    re.IGNORECASE,
)


def mention_rivals(session: Session) -> None:
    if not session.settings.enabled:
        return
    rivals = [
        f"the add-on “{addon.human_name()}”"
        for addon in session.addon.others
        if addon.enabled and _SCHEDULER_NAMES.search(addon.human_name())
    ]
    if own_code(session.col).strip():
        rivals.append("the custom scheduling code in your deck options")
    if new := [rival for rival in rivals if rival not in session.preferences.get("told")]:
        session.preferences.remember(told=session.preferences.get("told") + new)
        session.notices.once(
            f"rivals {new}",
            f"Also active: {' and '.join(new)}. When you answer a card, MemAid wins: its interval "
            "replaces theirs. If an add-on moves a card afterwards, that date stands until your "
            "next answer. To give way, switch MemAid off in Tools → MemAid → Settings.",
        )
