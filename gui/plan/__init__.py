"""Plan, Study Extra and Hand Back."""
