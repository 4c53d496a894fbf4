"""Runs the tests in Windows Python under Wine. See docs/windows.md."""
