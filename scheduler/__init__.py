"""Grades, networks, curves, training, choice of day and simulation. Knows nothing of Anki."""
