"""Reads the log and presets, writes due dates, keeps the sample store. Knows nothing of Qt."""
