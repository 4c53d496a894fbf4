"""The links in MemAid's lines on Anki's pages."""

COMMANDS = {"memaid:plan": "Plan", "memaid:mend": "Mend the Plan"}
QUIET = "margin: 1.5em auto 0; max-width: 46em; font-size: 0.9em; color: var(--fg-subtle)"


def link(message: str) -> str:
    text = COMMANDS[message].replace(" ", "&nbsp;")
    return f"""<a href=# onclick="pycmd('{message}'); return false">{text}</a>"""
