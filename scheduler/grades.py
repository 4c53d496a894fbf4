"""Anki's four buttons and MemAid's six grades."""

BUTTONS = ("again", "hard", "good", "easy")
AGAIN, HARD, GOOD, EASY = range(4)
GRADES = range(6)
LOWEST_PASS = 3
IDEAL_GRADE = 4
