"""Starts and drives real Anki, for tests, benchmarks and screenshots."""
