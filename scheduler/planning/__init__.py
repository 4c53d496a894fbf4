"""The one plan: from cards, minutes, exams and days off to a due day for each card."""
