"""MemAid: a neural-network scheduler for Anki. This folder is both add-on and Python package."""

import sys

# Only a running Anki has a main window; the command line and the tests import this file too.
if main_window := getattr(sys.modules.get("aqt"), "mw", None):
    from .gui.startup import start

    loader = start(main_window, __name__)
