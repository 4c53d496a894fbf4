"""The links in MemAid's lines on Anki's pages."""

PLAN = "memaid:plan"
MEND = "memaid:mend"
COMMANDS = {PLAN: "Plan", MEND: "Mend the Plan"}
_LABELS = {PLAN: "Open Plan", MEND: "Mend the Plan"}
QUIET = "margin: 1.5em auto 0; max-width: 46em; font-size: 0.9em; color: var(--fg-subtle)"


def link(message: str) -> str:
    text = _LABELS[message].replace(" ", "&nbsp;")
    return f"""<a href=# onclick="pycmd('{message}'); return false">{text}</a>"""
