"""FSRS, curve fits and hold-out scores, to measure MemAid by."""
