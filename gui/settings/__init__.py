"""The Settings dialog, and the commands that export, import and reset."""
