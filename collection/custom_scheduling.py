"""MemAid's loader in the collection's custom scheduling code.

A sync takes that code from whichever device was used last, so the loader never changes. It comes
after the person's own code, and ends in no `//` comment, which AnkiDroid could not parse.
"""

import re

from anki.collection import Collection

from .sql import config_value

_KEY = "cardStateCustomizer"
_LOADER = """
/* MemAid begin */
try {
  if (!globalThis.memaidPhone) await new Promise(done => {
    const script = document.createElement("script");
    script.src = "_memaid.js";
    script.onload = script.onerror = done;
    setTimeout(done, 1000);
    document.head.append(script);
  });
  globalThis.memaidPhone?.(states, customData, ctx);
} catch (error) { console.log(error); }
/* MemAid end */"""
# From the nearest beginning: after a loader that has lost its end comes the person's own code.
_ANY_LOADER = re.compile(r"(?s)\n?/\* MemAid begin \*/(?:(?!MemAid begin).)*?/\* MemAid end \*/")


def own_code(col: Collection) -> str:
    return _ANY_LOADER.sub("", config_value(col, _KEY) or "")


def has_loader(col: Collection) -> bool:
    return bool(_ANY_LOADER.search(config_value(col, _KEY) or ""))


def set_loader(col: Collection, *, present: bool) -> None:
    """Writes only if something changes."""
    wanted = own_code(col) + (_LOADER if present else "")
    if wanted != (config_value(col, _KEY) or ""):
        col.set_config(_KEY, wanted)
